find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)

foreach(name measure_bench picture_bench read_bench scaling_bench step_bench whole_runs)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE starling_measure starling_render starling_scene CLI11::CLI11 fmt::fmt)
endforeach()
target_compile_definitions(whole_runs PRIVATE STARLING_BENCH_DIR="${CMAKE_CURRENT_SOURCE_DIR}")

if(STARLING_HAS_CUDA)
  add_executable(primitives_bench
    primitives/main.cu primitives/octree_levels.cu primitives/sorts.cu primitives/spare_capacity.cu
    primitives/streaming.cu)
  target_link_libraries(primitives_bench PRIVATE starling::primitives CLI11::CLI11)
  add_custom_target(occupancy python3 ${CMAKE_CURRENT_SOURCE_DIR}/occupancy.py --nvcc ${CMAKE_CUDA_COMPILER} USES_TERMINAL)
endif()
