find_package(PkgConfig REQUIRED)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)

starling_test(render_tests
  SOURCES camera_test.cpp gas_picture_test.cpp picture_test.cpp renderer_test.cpp
  LIBRARIES starling_render starling_scene PkgConfig::stb)
