foreach(way AnInstalledCopyWorksAnywhere:installed FetchContentGivesBothTargets:included)
  string(REPLACE : ";" way ${way})
  list(POP_FRONT way fact check)
  add_test(NAME Package.${fact} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${check} ${PROJECT_BINARY_DIR})
  set_tests_properties(Package.${fact} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT CXX=${CMAKE_CXX_COMPILER})
endforeach()

add_test(NAME Package.NoFoldersIncludeEachOther COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_layers.sh)

# Never built: it tells the linter how to read them.
add_library(outside_sources OBJECT EXCLUDE_FROM_ALL outside/cluster.cpp outside/sorting.cpp)
set_target_properties(outside_sources PROPERTIES UNITY_BUILD OFF)
target_link_libraries(outside_sources PRIVATE starling::sim)
