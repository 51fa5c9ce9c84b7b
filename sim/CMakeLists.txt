find_package(fmt REQUIRED)

add_library(starling_sim INTERFACE)
add_library(starling::sim ALIAS starling_sim)
target_link_libraries(starling_sim INTERFACE starling_primitives)
