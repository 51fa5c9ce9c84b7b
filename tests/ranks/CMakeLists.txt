starling_test(ranks_tests
  SOURCES loading_test.cpp measuring_test.cpp remnants_test.cpp
  LIBRARIES starling_measure starling_render)
