starling_test(cosmology_tests
  SOURCES comoving_files_test.cpp cosmic_web_test.cpp initial_conditions_test.cpp measure_test.cpp
  LIBRARIES starling_measure)
