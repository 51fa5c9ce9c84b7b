find_package(nlohmann_json REQUIRED)

starling_test(cli_tests
  SOURCES commands_test.cpp cosmology_test.cpp endings_test.cpp faults_test.cpp files_test.cpp launch_test.cpp
    movie_resume_test.cpp planning_test.cpp render_test.cpp resume_test.cpp run_test.cpp schedule_test.cpp slips_test.cpp
    tracks_test.cpp
  LIBRARIES starling_cli nlohmann_json::nlohmann_json)
add_library(no_locks MODULE no_locks.cpp)
target_compile_definitions(cli_tests PRIVATE
  STARLING_PROGRAM="$<TARGET_FILE:starling>" STARLING_NO_LOCKS="$<TARGET_FILE:no_locks>"
  STARLING_MPIRUN="$<$<BOOL:${STARLING_MPI}>:${MPIEXEC_EXECUTABLE}>")
add_dependencies(cli_tests no_locks starling)
