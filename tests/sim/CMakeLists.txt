starling_test(sim_tests
  SOURCES
    block_step_test.cpp
    engines.cpp
    external_test.cpp
    formula_test.cpp
    gadget_examples_test.cpp
    gas_physics_test.cpp
    gas_test.cpp
    gravity_solver_test.cpp
    gravity_test.cpp
    long_run_test.cpp
    periodic_test.cpp
    real_files_test.cpp
    resume_test.cpp
    step_test.cpp
    tree_test.cpp
  LIBRARIES starling_sim starling_emulator)
