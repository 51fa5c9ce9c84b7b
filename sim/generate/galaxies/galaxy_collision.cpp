// Both discs are prograde, which is what draws out long tidal tails (Toomre & Toomre 1972).
#include <cmath>

#include "sim/generate/galaxies/galaxy.hpp"
#include "sim/generate/models.hpp"
#include "sim/generate/tools/rotation.hpp"

namespace starling::sim {
namespace {

constexpr double separation = 40;        // kpc
constexpr double impact_parameter = 19;  // kpc: the miss distance if they went straight on.
constexpr double share_of_escape_speed = 0.97;

}  // namespace

Particles generate_galaxy_collision(const ModelRequest& request) {
  const Galaxy galaxy({.gas_share = request.galaxy.gas_share}, request.gravitational_constant, request.gas);
  Particles particles = galaxy.allocate(request.count);

  // Each has half of the relative speed, which for escape is sqrt(4 depth).
  const double speed = share_of_escape_speed * std::sqrt(galaxy.depth(separation));
  const double along = std::sqrt((separation * separation) - (impact_parameter * impact_parameter));
  const PhasePoint left{.position = {-along / 2, -impact_parameter / 2, 0}, .velocity = {speed, 0, 0}};
  const PhasePoint right{.position = -left.position, .velocity = -left.velocity};

  const std::size_t half = request.count / 2;
  galaxy.place(particles, 0, half, request.seed, {.centre = left, .inclination = 10 * degree});
  galaxy.place(particles, half, request.count - half, request.seed,
               {.centre = right, .inclination = 45 * degree, .node = 60 * degree});
  move_to_centre_of_mass(particles);
  return particles;
}

}  // namespace starling::sim
