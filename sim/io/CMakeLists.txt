find_package(fmt REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

add_library(starling_io STATIC
  cooling_files.cpp export.cpp field_table_file.cpp material_table_file.cpp particle_file.cpp snapshot.cpp
  snapshot_parts.cpp spectrum_file.cpp star_profile_file.cpp totals.cpp
  checkpoint/checkpoint.cpp checkpoint/format_1.cpp checkpoint/sealed_file.cpp
  readers/check_values.cpp readers/file_part.cpp readers/foreign_formats.cpp readers/gadget_binary.cpp
  readers/gadget_hdf5.cpp readers/hdf5_description.cpp readers/records.cpp readers/tipsy.cpp
  storage/hdf5.cpp storage/whole_file.cpp
  text/columns.cpp text/lines.cpp text/numbers.cpp text/table_top.cpp text/text_table.cpp)
target_link_libraries(starling_io
  PUBLIC starling_particles fmt::fmt HDF5::HDF5 Threads::Threads
  PRIVATE ZLIB::ZLIB)
target_compile_definitions(starling_io PRIVATE STARLING_VERSION="${PROJECT_VERSION}")
