find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_library(starling_cli STATIC
  command_line.cpp convert.cpp forces.cpp info.cpp job.cpp json.cpp progress.cpp render.cpp run.cpp
  run_notes.cpp scenes.cpp schedule.cpp stop_signal.cpp validate.cpp view.cpp)
target_link_libraries(starling_cli
  PUBLIC starling_batch starling_sim starling_validate
  PRIVATE starling_render starling_viewer CLI11::CLI11 nlohmann_json::nlohmann_json)
set_property(SOURCE command_line.cpp PROPERTY COMPILE_DEFINITIONS STARLING_VERSION="${PROJECT_VERSION}")
