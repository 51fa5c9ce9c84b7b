find_package(tomlplusplus REQUIRED)
include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)

add_library(starling_scene STATIC
  ../generate/disc.cpp ../generate/disc_galaxy.cpp ../generate/evrard.cpp ../generate/galaxy.cpp
  ../generate/galaxy_collision.cpp ../generate/gas_problems.cpp ../generate/grid.cpp ../generate/hernquist.cpp
  ../generate/king.cpp ../generate/models.cpp ../generate/orbit.cpp ../generate/planet_disc.cpp
  ../generate/plummer.cpp ../generate/spheroid.cpp ../generate/uniform.cpp
  assignment.cpp changes.cpp playback.cpp
  common_physics.cpp component.cpp file_gas.cpp file_scene.cpp labels.cpp merge.cpp model_scene.cpp
  nearest_name.cpp parameters.cpp periodic_box.cpp placement.cpp reference.cpp resuming.cpp scene.cpp
  scene_units.cpp softening.cpp toml_scene.cpp)
target_link_libraries(starling_scene
  PUBLIC starling_io starling_solver
  PRIVATE tomlplusplus::tomlplusplus)

file(GLOB scenes CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/assets/scenes/*.toml)
starling_embed(starling_scene NAMESPACE starling::sim::detail FUNCTION built_in_scenes FILES ${scenes})
