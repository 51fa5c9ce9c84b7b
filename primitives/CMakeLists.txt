find_package(OpenMP REQUIRED COMPONENTS CXX)

add_library(starling_primitives STATIC memory/host_memory.cpp)
add_library(starling::primitives ALIAS starling_primitives)
target_include_directories(starling_primitives PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_features(starling_primitives PUBLIC cxx_std_20)
target_compile_definitions(starling_primitives PUBLIC STARLING_HAS_CUDA=$<BOOL:${STARLING_HAS_CUDA}>)
target_link_libraries(starling_primitives PUBLIC OpenMP::OpenMP_CXX)

if(STARLING_HAS_CUDA)
  target_sources(starling_primitives PRIVATE
    executor/cuda_graph.cpp executor/cuda_launcher.cpp executor/find_gpu.cu memory/cuda_memory.cpp)
  target_link_libraries(starling_primitives PUBLIC CUDA::cudart_static)
  if(CMAKE_VERSION VERSION_LESS 3.25.2) # which has no flag for C++20 under nvcc
    target_compile_options(starling_primitives INTERFACE "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>")
  else()
    target_compile_features(starling_primitives INTERFACE cuda_std_20)
  endif()
  target_compile_options(starling_primitives INTERFACE
    "$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda;--expt-relaxed-constexpr;-Xcompiler=${OpenMP_CXX_FLAGS}>")
endif()
