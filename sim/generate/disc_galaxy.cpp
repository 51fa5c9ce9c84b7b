#include "sim/generate/galaxy.hpp"
#include "sim/generate/models.hpp"
#include "sim/particles/allocate.hpp"

namespace starling::sim {

Particles generate_disc_galaxy(const ModelRequest& request) {
  Particles particles = allocate_particles(request.count, WithGas::no);
  Galaxy(request.galaxy, request.gravitational_constant).place(particles, 0, request.count, request.seed, {});
  move_to_centre_of_mass(particles);
  return particles;
}

}  // namespace starling::sim
