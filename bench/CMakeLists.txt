find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)

add_executable(step_bench step_bench.cpp)
target_link_libraries(step_bench PRIVATE starling_sim starling_scene CLI11::CLI11 fmt::fmt)

if(STARLING_HAS_CUDA)
  add_executable(primitives_bench
    primitives/main.cu primitives/octree_levels.cu primitives/sorts.cu primitives/spare_capacity.cu
    primitives/streaming.cu)
  target_link_libraries(primitives_bench PRIVATE starling_options starling::primitives CLI11::CLI11)
endif()
