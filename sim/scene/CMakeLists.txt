find_package(Eigen3 CONFIG REQUIRED)
find_package(tomlplusplus REQUIRED)
include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)

add_library(starling_scene STATIC
  inputs.cpp labels.cpp scene.cpp until.cpp
  ../cosmology/eisenstein_hu.cpp ../cosmology/growth.cpp ../cosmology/lagrangian.cpp
  ../cosmology/linear_spectrum.cpp ../cosmology/mesh.cpp
  ../generate/cosmic_box.cpp ../generate/models.cpp
  ../generate/bodies/planet.cpp ../generate/bodies/settling.cpp ../generate/bodies/shells.cpp
  ../generate/bodies/star.cpp
  ../generate/equilibrium/disc_support.cpp ../generate/equilibrium/part.cpp ../generate/equilibrium/sampling.cpp
  ../generate/equilibrium/sphere_sampler.cpp ../generate/equilibrium/well.cpp
  ../generate/galaxies/disc.cpp ../generate/galaxies/disc_galaxy.cpp ../generate/galaxies/galaxy.cpp
  ../generate/galaxies/galaxy_collision.cpp ../generate/galaxies/galaxy_parts.cpp ../generate/galaxies/spheroid.cpp
  ../generate/gas/evrard.cpp ../generate/gas/gas_disc.cpp ../generate/gas/gas_problems.cpp
  ../generate/spheres/hernquist.cpp ../generate/spheres/king.cpp ../generate/spheres/plummer.cpp
  ../generate/spheres/profiles.cpp ../generate/spheres/uniform.cpp
  ../generate/tools/grid.cpp ../generate/tools/orbit.cpp
  components/bodies.cpp components/common_physics.cpp components/comoving_file.cpp components/component.cpp
  components/cosmology.cpp components/field_orbits.cpp components/file_gas.cpp components/file_scene.cpp
  components/equilibrium.cpp components/round_average.cpp
  components/merge.cpp components/model_scene.cpp components/orbits.cpp components/periodic_box.cpp
  components/placement.cpp components/scene_units.cpp components/softening.cpp
  keys/assignment.cpp keys/field_keys.cpp keys/material_keys.cpp
  keys/nearest_name.cpp keys/parameter.cpp keys/parameters.cpp keys/picture_keys.cpp keys/subgrid_keys.cpp
  keys/reference.cpp keys/toml_scene.cpp
  replay/changes.cpp replay/playback.cpp replay/resuming.cpp)
target_link_libraries(starling_scene
  PUBLIC starling_io starling_solver
  PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen> tomlplusplus::tomlplusplus)
# No complex product there is infinite, and checking each halves the speed.
set_property(SOURCE ../cosmology/mesh.cpp PROPERTY COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-fcx-limited-range>)

file(GLOB scenes CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/assets/scenes/*.toml)
starling_embed(starling_scene NAMESPACE starling::sim::detail FUNCTION built_in_scenes FILES ${scenes})
