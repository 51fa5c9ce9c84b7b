find_package(fmt REQUIRED)

# The host's particles, their units and their atoms, which the solver and the files both use.
add_library(starling_particles STATIC
  cooling/cooling_table.cpp cooling/metals.cpp cooling/primordial.cpp
  materials/catalogue.cpp
  particles/allocate.cpp particles/columns.cpp particles/slices.cpp ranks/communicator.cpp
  units/quantity.cpp units/unit_names.cpp units/units.cpp)
target_link_libraries(starling_particles PUBLIC starling_primitives PRIVATE fmt::fmt)

add_library(starling_solver STATIC
  device.cpp memory_needs.cpp simulation.cpp
  domains/cuts.cpp
  exchange/device_block.cpp exchange/exchange.cpp
  gravity/external/fields.cpp gravity/external/table.cpp
  gravity/fmm/cpu_walk.cpp gravity/far_images/far_image_kernel.cpp
  lanes/dispatch.cpp
  particles/internal_units.cpp particles/particle_set.cpp particles/unpack.cpp
  ranks/thread_ranks.cpp
  run/check_input.cpp run/comoving.cpp run/cpu_backend.cpp run/crew.cpp run/driver.cpp run/failure.cpp
  run/force_error.cpp run/gathered_view.cpp run/gravity_solver.cpp run/saving.cpp run/steering.cpp
  run/transfer.cpp
  stages/lifetimes.cpp stages/memory_plan.cpp)
target_link_libraries(starling_solver PUBLIC starling_particles PRIVATE fmt::fmt)

if(STARLING_HAS_CUDA)
  target_sources(starling_solver PRIVATE exchange/gpu_exchange.cu run/gpu_backend.cu)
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
add_subdirectory(measure)

add_library(starling_sim INTERFACE)
add_library(starling::sim ALIAS starling_sim)
target_include_directories(starling_sim INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(starling_sim INTERFACE starling_scene)
