include(manual_examples.cmake)

set(sources cpu_test.cpp manual_test.cpp real_tiles_test.cpp tiny_tiles_test.cpp)
if(STARLING_HAS_CUDA)
  list(APPEND sources cuda_users_test.cu gpu_test.cu huge_test.cu)
endif()
starling_test(primitives_tests SOURCES ${sources} LIBRARIES starling_emulator)
set_target_properties(primitives_tests PROPERTIES UNITY_BUILD OFF) # each source has its own `Backends`
target_include_directories(primitives_tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

add_test(NAME Determinism.AnUnsupportedOperatorFailsToCompileWithAReason
  COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -I ${PROJECT_SOURCE_DIR} -I ${PROJECT_SOURCE_DIR}/primitives/include
    -x c++ ${CMAKE_CURRENT_SOURCE_DIR}/unsupported_determinism.cpp.in)
set_tests_properties(Determinism.AnUnsupportedOperatorFailsToCompileWithAReason PROPERTIES
  PASS_REGULAR_EXPRESSION "gpu_to_gpu needs integers")
