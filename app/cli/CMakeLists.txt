find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)

add_library(starling_cli STATIC
  command_line.cpp json.cpp
  commands/convert.cpp commands/forces.cpp commands/info.cpp commands/measure.cpp commands/render.cpp
  commands/run.cpp commands/scenes.cpp commands/validate.cpp commands/view.cpp
  job/ending.cpp job/film.cpp job/job.cpp job/progress.cpp job/run_notes.cpp job/stop_signal.cpp
  launch/launch.cpp launch/workplace.cpp)
target_link_libraries(starling_cli
  PUBLIC starling_batch starling_sim starling_validate
  PRIVATE starling_render starling_viewer CLI11::CLI11 nlohmann_json::nlohmann_json ZLIB::ZLIB)
set_property(SOURCE command_line.cpp PROPERTY COMPILE_DEFINITIONS STARLING_VERSION="${PROJECT_VERSION}")

if(STARLING_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI COMPONENTS CXX)
endif()
if(STARLING_MPI AND MPI_CXX_FOUND)
  target_sources(starling_cli PRIVATE launch/mpi_ranks.cpp)
  target_link_libraries(starling_cli PRIVATE MPI::MPI_CXX)
  target_compile_definitions(starling_cli PRIVATE STARLING_HAS_MPI=1)
endif()
