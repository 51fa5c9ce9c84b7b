find_package(fmt REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)

add_library(starling_io STATIC
  ../particles/allocate.cpp ../particles/units.cpp
  check_values.cpp file_part.cpp gadget_binary.cpp gadget_hdf5.cpp hdf5.cpp hdf5_description.cpp
  particle_file.cpp records.cpp snapshot.cpp totals.cpp)
target_link_libraries(starling_io PUBLIC starling_options fmt::fmt HDF5::HDF5 Threads::Threads)
set_property(SOURCE snapshot.cpp PROPERTY COMPILE_DEFINITIONS STARLING_VERSION="${PROJECT_VERSION}")
