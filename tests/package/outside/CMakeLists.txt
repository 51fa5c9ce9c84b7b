# A project that knows Starling only as a package, or as the git repository in STARLING_URL.
cmake_minimum_required(VERSION 3.22)
project(outside LANGUAGES CXX)

if(STARLING_URL)
  include(FetchContent)
  FetchContent_Declare(starling GIT_REPOSITORY ${STARLING_URL} GIT_TAG ${STARLING_TAG})
  FetchContent_MakeAvailable(starling)
else()
  find_package(starling 0.1 REQUIRED)
endif()

add_executable(sorting sorting.cpp)
target_link_libraries(sorting PRIVATE starling::primitives)

add_executable(cluster cluster.cpp)
target_link_libraries(cluster PRIVATE starling::sim)
