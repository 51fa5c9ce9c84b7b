add_library(starling_validate STATIC
  collapse.cpp evrard_shells.cpp exact.cpp problems.cpp shocks.cpp smooth_flows.cpp trial.cpp)
target_link_libraries(starling_validate PUBLIC starling_plot)
