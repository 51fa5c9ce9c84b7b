starling_test(sim_tests
  SOURCES
    engines.cpp
    formula_test.cpp
    gadget_examples_test.cpp
    gas_test.cpp
    gravity_test.cpp
    shock_tube_test.cpp
    step_test.cpp
    tree_test.cpp
  LIBRARIES starling_sim starling_scene starling_emulator)
