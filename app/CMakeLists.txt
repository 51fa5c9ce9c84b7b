add_subdirectory(viewer)
add_subdirectory(cli)

add_executable(starling main.cpp)
target_link_libraries(starling PRIVATE starling_cli)
