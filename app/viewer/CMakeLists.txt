if(NOT STARLING_VIEWER)
  add_library(starling_no_viewer STATIC absent.cpp)
  add_library(starling_viewer ALIAS starling_no_viewer)
  target_link_libraries(starling_no_viewer PUBLIC starling_sim)
  return()
endif()

include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)

find_package(fmt REQUIRED)
find_package(glfw3 3.3 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(epoxy REQUIRED IMPORTED_TARGET epoxy)
pkg_check_modules(imgui REQUIRED IMPORTED_TARGET imgui)
pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET libmicrohttpd>=0.9.74)
pkg_check_modules(turbojpeg REQUIRED IMPORTED_TARGET libturbojpeg)
find_path(IMGUI_BACKENDS imgui_impl_glfw.h HINTS ${imgui_INCLUDE_DIRS} PATH_SUFFIXES backends REQUIRED)

add_library(starling_viewer STATIC
  front.cpp viewer.cpp
  display/gestures.cpp display/gl.cpp display/gui.cpp display/halo_rings.cpp display/recorder.cpp display/rig.cpp
  display/screen.cpp display/viewport.cpp display/window.cpp display/window_surface.cpp
  panel/chart.cpp panel/controls.cpp panel/film_tab.cpp panel/instruments.cpp panel/library.cpp panel/overlays.cpp
  panel/panel.cpp panel/physics_tab.cpp panel/picture_tab.cpp panel/plots.cpp panel/throw_tab.cpp
  serve/browser_surface.cpp serve/event.cpp serve/raster.cpp serve/server.cpp
  session/draft.cpp session/live_run.cpp session/newcomer.cpp session/onlooker.cpp session/runner.cpp
  session/saved_run.cpp session/session.cpp session/timeline.cpp)
target_compile_definitions(starling_viewer PRIVATE GLFW_INCLUDE_NONE)
target_include_directories(starling_viewer SYSTEM PRIVATE ${IMGUI_BACKENDS})
target_link_libraries(starling_viewer
  PUBLIC starling_sim
  PRIVATE starling_measure starling_render fmt::fmt PkgConfig::imgui PkgConfig::epoxy glfw ${CMAKE_DL_LIBS}
    PkgConfig::microhttpd PkgConfig::turbojpeg nlohmann_json::nlohmann_json)

file(GLOB shaders CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/shaders/*)
starling_embed(starling_viewer NAMESPACE starling::app::gl::detail FUNCTION shader_files FILES ${shaders})
starling_embed(starling_viewer NAMESPACE starling::app::detail FUNCTION web_files FILES ${PROJECT_SOURCE_DIR}/assets/web/viewer.html)

if(STARLING_HAS_CUDA)
  target_sources(starling_viewer PRIVATE display/interop.cpp)
endif()
