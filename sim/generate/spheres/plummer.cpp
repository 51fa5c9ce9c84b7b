// The Plummer sphere, sampled as in Aarseth, Henon & Wielen (1974).
#include <cmath>

#include "sim/generate/models.hpp"
#include "sim/generate/tools/populate.hpp"
#include "sim/particles/allocate.hpp"

namespace starling::sim {
namespace {

// The last thousandth of the mass reaches out to thousands of scale radii.
constexpr double kept_mass = 0.999;

/// Inverts M(r) = r^3 / (1 + r^2)^(3/2).
double radius_enclosing(double mass) {
  const double root = std::cbrt(mass);
  return root / std::sqrt(1 - (root * root));
}

/// The speed over the escape speed, by rejection from q^2 (1 - q^2)^(7/2), which stays below 0.1.
double draw_speed_fraction(Random& random) {
  while (true) {
    const double q = random.uniform();
    const double bound = 1 - (q * q);
    if (0.1 * random.uniform() < q * q * bound * bound * bound * std::sqrt(bound)) {
      return q;
    }
  }
}

}  // namespace

Particles generate_plummer(const ModelRequest& request) {
  Particles particles = allocate_particles(request.count, WithGas::no, request.ranks);
  populate(particles, {.count = request.count}, request.seed, [&](Random& random, std::size_t) {
    const double r = radius_enclosing(kept_mass * random.uniform());
    const double escape_speed = std::sqrt(2 * request.gravitational_constant / std::sqrt(1 + (r * r)));
    const double speed = escape_speed * draw_speed_fraction(random);
    return PhasePoint{.position = r * random.direction(), .velocity = speed * random.direction()};
  });
  move_to_centre_of_mass(particles);
  return particles;
}

}  // namespace starling::sim
