starling_test(scene_tests SOURCES file_scene_test.cpp keys_test.cpp reference_test.cpp LIBRARIES starling_scene)
