starling_test(generate_tests SOURCES galaxy_test.cpp models_test.cpp LIBRARIES starling_scene)
