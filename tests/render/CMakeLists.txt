find_package(PNG REQUIRED)

starling_test(render_tests
  SOURCES camera_test.cpp colouring_test.cpp film_test.cpp gas_picture_test.cpp picture_test.cpp renderer_test.cpp
  LIBRARIES starling_render PNG::PNG)
