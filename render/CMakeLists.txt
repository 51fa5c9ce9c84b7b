find_package(fmt REQUIRED)
find_package(glm REQUIRED)
find_package(PNG REQUIRED)

add_library(starling_render STATIC
  camera.cpp director.cpp renderer.cpp survey.cpp
  output/caption.cpp output/ffmpeg.cpp output/font.cpp output/movie.cpp output/picture.cpp output/reel.cpp
  passes/colour_map.cpp passes/look.cpp)
target_link_libraries(starling_render PUBLIC starling_sim PRIVATE fmt::fmt glm::glm PNG::PNG)

if(STARLING_HAS_CUDA)
  target_sources(starling_render PRIVATE gpu_renderer.cu)
endif()
