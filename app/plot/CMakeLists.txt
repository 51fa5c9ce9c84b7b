add_library(starling_plot STATIC plot.cpp)
target_link_libraries(starling_plot PUBLIC starling_sim)
