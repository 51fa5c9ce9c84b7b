starling_test(scene_tests
  SOURCES bodies_test.cpp components_test.cpp equilibrium_test.cpp fields_test.cpp file_gas_test.cpp file_scene_test.cpp keys_test.cpp picture_keys_test.cpp reference_test.cpp subgrid_keys_test.cpp units_test.cpp
  LIBRARIES starling_scene)
