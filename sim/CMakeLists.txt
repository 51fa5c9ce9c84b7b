find_package(fmt REQUIRED)

add_library(starling_solver STATIC
  device.cpp
  memory_needs.cpp
  simulation.cpp
  exchange/device_block.cpp
  exchange/exchange.cpp
  exchange/gravity_solver.cpp
  gravity/cpu_walk.cpp
  lanes/dispatch.cpp
  particles/internal_units.cpp
  particles/particle_store.cpp
  periodic/lattice_kernel.cpp
  step/check_input.cpp
  step/cpu_backend.cpp
  step/driver.cpp
  step/force_error.cpp
  step/saving.cpp)
target_link_libraries(starling_solver PUBLIC starling_primitives PRIVATE fmt::fmt)

if(STARLING_HAS_CUDA)
  target_sources(starling_solver PRIVATE exchange/gpu_exchange.cu step/gpu_backend.cu)
endif()

# Always optimised, since only inlining keeps one instruction set's code away from the others.
function(starling_lane_loops symbol name)
  add_library(starling_${symbol} OBJECT lanes/lane_loops.cpp)
  target_link_libraries(starling_${symbol} PRIVATE starling_primitives)
  target_compile_options(starling_${symbol} PRIVATE -O3 -ffp-contract=fast ${ARGN})
  target_compile_definitions(starling_${symbol} PRIVATE STARLING_LOOPS=${symbol} STARLING_INSTRUCTION_SET="${name}")
  target_sources(starling_solver PRIVATE $<TARGET_OBJECTS:starling_${symbol}>)
endfunction()

starling_lane_loops(baseline_loops "128-bit vectors")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  starling_lane_loops(avx2_loops AVX2 -mavx2 -mfma)
  starling_lane_loops(avx512_loops AVX-512 -mavx512f -mavx512dq -mfma)
endif()

add_subdirectory(io)
add_subdirectory(scene)

add_library(starling_sim INTERFACE)
add_library(starling::sim ALIAS starling_sim)
target_include_directories(starling_sim INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(starling_sim INTERFACE starling_scene)
