#include "sim/generate/galaxies/galaxy.hpp"
#include "sim/generate/models.hpp"

namespace starling::sim {

Particles generate_disc_galaxy(const ModelRequest& request) {
  const Galaxy galaxy(request.galaxy, request.gravitational_constant, request.gas);
  Particles particles = galaxy.allocate(request.count, request.ranks);
  galaxy.place(particles, 0, request.count, request.seed, {});
  move_to_centre_of_mass(particles);
  return particles;
}

}  // namespace starling::sim
