find_package(glm REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)

add_library(starling_render STATIC camera.cpp look.cpp picture.cpp renderer.cpp survey.cpp)
target_link_libraries(starling_render PUBLIC starling_sim PRIVATE glm::glm PkgConfig::stb)

if(STARLING_HAS_CUDA)
  target_sources(starling_render PRIVATE gpu_renderer.cu)
endif()
