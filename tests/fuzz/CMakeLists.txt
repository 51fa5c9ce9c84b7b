# The readers again, under AddressSanitizer and UndefinedBehaviorSanitizer.
find_package(fmt REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(ZLIB REQUIRED)

get_target_property(sources starling_io SOURCES)
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/sim/io/)
get_target_property(shared_sources starling_particles SOURCES)
list(TRANSFORM shared_sources PREPEND ${PROJECT_SOURCE_DIR}/sim/)
add_library(sanitized_io STATIC ${sources} ${shared_sources})
set_target_properties(sanitized_io PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(sanitized_io PUBLIC starling_primitives fmt::fmt HDF5::HDF5 ZLIB::ZLIB)
target_compile_definitions(sanitized_io PRIVATE STARLING_VERSION="${PROJECT_VERSION}" _GLIBCXX_ASSERTIONS)
set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
target_compile_options(sanitized_io PRIVATE -O0 -g1 ${sanitizers})
# A fixed address, since older runtimes cannot live with newer kernels' random ones.
target_link_options(sanitized_io INTERFACE ${sanitizers} -no-pie)

starling_test(fuzz_tests SOURCES readers_test.cpp LIBRARIES sanitized_io)
