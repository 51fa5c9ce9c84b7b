if(NOT STARLING_VIEWER)
  return()
endif()

find_package(fmt REQUIRED)
find_package(X11 REQUIRED)

starling_test(viewer_tests
  SOURCES desktop.cpp draft_test.cpp halo_rings_test.cpp pace_test.cpp plots_test.cpp process.cpp session_test.cpp
    user.cpp window_test.cpp
  LIBRARIES starling_measure starling_render starling_viewer X11::X11 fmt::fmt ${CMAKE_DL_LIBS})
add_dependencies(viewer_tests starling)
