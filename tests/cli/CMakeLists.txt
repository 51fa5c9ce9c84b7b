find_package(nlohmann_json REQUIRED)

starling_test(cli_tests
  SOURCES commands_test.cpp faults_test.cpp planning_test.cpp render_test.cpp resume_test.cpp run_test.cpp
    schedule_test.cpp
  LIBRARIES starling_cli nlohmann_json::nlohmann_json)
target_compile_definitions(cli_tests PRIVATE STARLING_PROGRAM="$<TARGET_FILE:starling>")
add_dependencies(cli_tests starling)
