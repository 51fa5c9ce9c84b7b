find_package(nlohmann_json REQUIRED)

starling_test(io_tests
  SOURCES
    bad_files_test.cpp
    export_test.cpp
    foreign_files_test.cpp
    gadget_binary_test.cpp
    gadget_hdf5_test.cpp
    quantity_test.cpp
    real_files_test.cpp
    snapshot_test.cpp
    text_table_test.cpp
    tipsy_test.cpp
  LIBRARIES starling_io nlohmann_json::nlohmann_json)
