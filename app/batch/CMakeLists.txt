find_package(nlohmann_json REQUIRED)

add_library(starling_batch STATIC
  archive.cpp conservation.cpp diagnostics_file.cpp measurement_files.cpp output_folder.cpp rows_file.cpp
  run_stats.cpp schedule.cpp summary.cpp tracks.cpp)
target_link_libraries(starling_batch PUBLIC starling_measure PRIVATE starling_plot nlohmann_json::nlohmann_json)
target_compile_definitions(starling_batch PRIVATE STARLING_VERSION="${PROJECT_VERSION}")
