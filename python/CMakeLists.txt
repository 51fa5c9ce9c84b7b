find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# A domain of its own keeps the translation of exceptions from other packages.
nanobind_add_module(_core NB_DOMAIN starling NB_SUPPRESS_WARNINGS
  core/advancing.cpp core/arrays.cpp core/gravity.cpp core/loading.cpp core/module.cpp core/reading.cpp
  core/simulation.cpp core/steering.cpp)
target_link_libraries(_core PRIVATE starling_batch starling_render)
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL) # other modules bring their own CUDA runtime
target_compile_definitions(_core PRIVATE STARLING_VERSION="${PROJECT_VERSION}")
set_target_properties(nanobind-static PROPERTIES UNITY_BUILD OFF)
target_compile_options(nanobind-static PRIVATE -w)

if(SKBUILD)
  install(TARGETS _core DESTINATION starling)
  return()
endif()

# This folder of the build can stand in PYTHONPATH.
set(package ${CMAKE_CURRENT_BINARY_DIR}/starling)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/starling starling/*.py)
file(MAKE_DIRECTORY ${package})
foreach(module ${modules})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/starling/${module} ${package}/${module} SYMBOLIC)
endforeach()
