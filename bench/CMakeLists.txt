find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)

add_executable(step_bench step_bench.cpp)
target_link_libraries(step_bench PRIVATE starling_sim starling_scene CLI11::CLI11 fmt::fmt)
