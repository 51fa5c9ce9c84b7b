cmake_minimum_required(VERSION 3.22)
project(starling VERSION 0.1.0 LANGUAGES C CXX)

option(STARLING_CUDA "Build the GPU back end if a CUDA toolkit is found" ON)
option(STARLING_PRIMITIVES_ONLY "Build starling::primitives alone, which needs no other library" OFF)
option(STARLING_TESTS "Build the tests and benchmarks" OFF)
option(STARLING_WERROR "Treat compiler warnings as errors" OFF)

include(cmake/toolchain.cmake)

add_subdirectory(primitives)
if(STARLING_PRIMITIVES_ONLY)
  return()
endif()

add_subdirectory(sim)
add_subdirectory(sim/io)
add_subdirectory(sim/scene)
add_subdirectory(render)
add_subdirectory(app)

if(STARLING_TESTS)
  if(STARLING_TEST_CUDA_ARCHITECTURES)
    set(CMAKE_CUDA_ARCHITECTURES ${STARLING_TEST_CUDA_ARCHITECTURES})
  endif()
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
