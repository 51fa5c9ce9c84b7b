find_package(OpenMP REQUIRED COMPONENTS CXX)

add_library(starling_primitives STATIC executor/host_memory.cpp)
add_library(starling::primitives ALIAS starling_primitives)
target_link_libraries(starling_primitives PUBLIC starling_options OpenMP::OpenMP_CXX)

if(STARLING_HAS_CUDA)
  target_sources(starling_primitives PRIVATE executor/cuda_graph.cpp executor/cuda_memory.cpp)
  target_link_libraries(starling_primitives PUBLIC CUDA::cudart_static)
endif()
