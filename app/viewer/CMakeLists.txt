if(NOT STARLING_VIEWER)
  add_library(starling_no_viewer STATIC absent.cpp)
  add_library(starling_viewer ALIAS starling_no_viewer)
  target_link_libraries(starling_no_viewer PUBLIC starling_sim)
  return()
endif()

include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)

find_package(fmt REQUIRED)
find_package(glfw3 3.3 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(epoxy REQUIRED IMPORTED_TARGET epoxy)
pkg_check_modules(imgui REQUIRED IMPORTED_TARGET imgui)
find_path(IMGUI_BACKENDS imgui_impl_glfw.h HINTS ${imgui_INCLUDE_DIRS} PATH_SUFFIXES backends REQUIRED)

add_library(starling_viewer STATIC
  viewer.cpp
  display/gl.cpp display/gui.cpp display/recorder.cpp display/screen.cpp display/viewport.cpp display/window.cpp
  panel/controls.cpp panel/instruments.cpp panel/library.cpp panel/overlays.cpp panel/panel.cpp
  session/runner.cpp session/session.cpp)
target_compile_definitions(starling_viewer PRIVATE GLFW_INCLUDE_NONE)
target_include_directories(starling_viewer SYSTEM PRIVATE ${IMGUI_BACKENDS})
target_link_libraries(starling_viewer
  PUBLIC starling_sim
  PRIVATE starling_render fmt::fmt PkgConfig::imgui PkgConfig::epoxy glfw ${CMAKE_DL_LIBS})

file(GLOB shaders CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/shaders/*)
starling_embed(starling_viewer NAMESPACE starling::app::gl::detail FUNCTION shader_files FILES ${shaders})

if(STARLING_HAS_CUDA)
  target_sources(starling_viewer PRIVATE display/interop.cpp)
endif()
