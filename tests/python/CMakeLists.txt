find_package(Python COMPONENTS Interpreter QUIET)

file(GLOB modules CONFIGURE_DEPENDS test_*.py)
foreach(module ${modules})
  get_filename_component(name ${module} NAME_WE)
  if(STARLING_PYTHON)
    add_test(NAME Python.${name} COMMAND ${Python_EXECUTABLE} -B -m pytest ${module})
  else()
    add_test(NAME Python.${name} COMMAND ${CMAKE_COMMAND} -E echo "1 skipped in this build: STARLING_PYTHON is off")
  endif()
  set_tests_properties(Python.${name} PROPERTIES
    ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python
    ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${PROJECT_BINARY_DIR}
    SKIP_REGULAR_EXPRESSION "(^|== )[0-9]+ skipped in")
endforeach()
