find_package(Boost CONFIG REQUIRED COMPONENTS context)

add_library(starling_emulator STATIC scheduler.cpp)
set_target_properties(starling_emulator PROPERTIES UNITY_BUILD OFF) # GCC would take its source for a header
target_link_libraries(starling_emulator PUBLIC starling_primitives PRIVATE Boost::context)

starling_test(emulator_tests SOURCES emulator_test.cpp LIBRARIES starling_emulator)
