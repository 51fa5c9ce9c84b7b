# Languages and warnings, for Starling's own targets and not for those that link them.
# Sets STARLING_HAS_CUDA, which the sources see as a macro that is 0 or 1.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON) # for the Python module, and other people's shared libraries
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON) # libraries from modules or conda are found with nothing loaded
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

set(STARLING_HAS_CUDA OFF)
if(STARLING_CUDA)
  include(${CMAKE_CURRENT_LIST_DIR}/find_cuda.cmake)
endif()

add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-fno-math-errno;-fno-semantic-interposition>")
if(STARLING_WERROR)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Werror>" "$<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>")
endif()

if(STARLING_HAS_CUDA)
  # Linked statically, the runtime lets one binary start on a machine that has no driver.
  set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
  enable_language(CUDA)
  # CMake before 3.25.2 has no flag for C++20 under nvcc. It is taught the one that it would use.
  if(CMAKE_VERSION VERSION_LESS 3.25.2)
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  endif()
  set(CMAKE_CUDA_STANDARD 20)
  add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:-lineinfo;--ftz=true;--threads=0;-Xcompiler=-Wall,-Wextra>")
endif()
