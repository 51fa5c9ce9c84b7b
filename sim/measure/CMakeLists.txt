add_library(starling_measure STATIC
  catalogue.cpp haloes.cpp kernels.cpp measure.cpp profile.cpp remnants.cpp slabs.cpp spectrum.cpp spheres.cpp
  parts/binding.cpp parts/tracker.cpp)
target_link_libraries(starling_measure PUBLIC starling_scene)
if(STARLING_HAS_CUDA)
  target_sources(starling_measure PRIVATE gpu_kernels.cu)
endif()
