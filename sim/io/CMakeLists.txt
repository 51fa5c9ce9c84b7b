find_package(fmt REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

add_library(starling_io STATIC
  ../particles/allocate.cpp ../particles/quantity.cpp ../particles/units.cpp
  text/columns.cpp text/lines.cpp text/numbers.cpp text/table_top.cpp text/text_table.cpp
  check_values.cpp checkpoint.cpp export.cpp file_part.cpp foreign_formats.cpp gadget_binary.cpp gadget_hdf5.cpp
  hdf5.cpp hdf5_description.cpp particle_file.cpp records.cpp snapshot.cpp tipsy.cpp totals.cpp whole_file.cpp)
target_link_libraries(starling_io
  PUBLIC starling_primitives fmt::fmt HDF5::HDF5 Threads::Threads
  PRIVATE ZLIB::ZLIB)
target_compile_definitions(starling_io PRIVATE STARLING_VERSION="${PROJECT_VERSION}")
