find_package(ZLIB REQUIRED)

starling_test(sim_tests
  SOURCES
    block_step_test.cpp
    cooling_test.cpp
    encounter_test.cpp
    engines.cpp
    evolved_gravity_test.cpp
    expansion_test.cpp
    external_test.cpp
    fields_test.cpp
    formula_test.cpp
    gadget_examples_test.cpp
    gas_disc_test.cpp
    gas_physics_test.cpp
    gas_test.cpp
    gravity_solver_test.cpp
    gravity_test.cpp
    hard_starts_test.cpp
    lane_locals_test.cpp
    memory_limit_test.cpp
    long_run_test.cpp
    materials_test.cpp
    particle_set_test.cpp
    periodic_test.cpp
    ranks_test.cpp
    real_files_test.cpp
    resume_test.cpp
    stages_test.cpp
    stars_test.cpp
    step_test.cpp
    tracers_test.cpp
    tree_test.cpp
  LIBRARIES starling_sim starling_emulator GTest::gmock ZLIB::ZLIB)
if(STARLING_HAS_CUDA)
  target_sources(sim_tests PRIVATE gpu_probes.cu)
endif()
