starling_test(generate_tests
  SOURCES galaxy_test.cpp gas_problems_test.cpp models_test.cpp parts_test.cpp
  LIBRARIES starling_scene starling_sim)
