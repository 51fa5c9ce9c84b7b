// Hernquist's (1990) sphere, with speeds drawn from its exact isotropic distribution function.
#include <cmath>

#include "sim/generate/models.hpp"
#include "sim/generate/tools/populate.hpp"
#include "sim/particles/allocate.hpp"

namespace starling::sim {
namespace {

/// The distribution function is proportional to this factor over (1 - binding)^(5/2) (Hernquist 1990, ApJ
/// 356, 359, eq. 17). The factor is bounded, and rises with the binding energy.
double bounded_factor(double binding) {
  const double q = std::sqrt(binding);
  return (3 * std::asin(q)) +
         (q * std::sqrt(1 - binding) * (1 - (2 * binding)) * ((8 * binding * (binding - 1)) - 3));
}

/// Rejection sampling, for G = M = 1. Speeds are proposed from the singular part of f, (1 - binding)^(-5/2),
/// for which the cube of v / sqrt(1 - binding) is uniform. They are accepted in proportion to
/// `bounded_factor`.
double draw_hernquist_speed(double r, Random& random) {
  const double depth = 1 / (1 + r);
  const double ceiling = bounded_factor(depth);
  while (true) {
    const double share = depth * std::pow(random.uniform(), 2.0 / 3);
    const double kinetic = r * depth * share / (1 - share);
    if (kinetic < depth && ceiling * random.uniform() < bounded_factor(depth - kinetic)) {
      return std::sqrt(2 * kinetic);
    }
  }
}

}  // namespace

Particles generate_hernquist(const ModelRequest& request) {
  Particles particles = allocate_particles(request.count, WithGas::no, request.ranks);
  // M(r) is (r / (1 + r))^2. The part that is kept has mass 1, so the whole sphere would have more.
  const double root_of_kept_mass = request.cut / (1 + request.cut);
  const double speed_unit = std::sqrt(request.gravitational_constant) / root_of_kept_mass;
  const auto radius_holding = [&](double share) {
    const double root_of_mass = root_of_kept_mass * std::sqrt(share);
    return root_of_mass / (1 - root_of_mass);
  };
  populate_sphere(particles, request.seed, radius_holding,
                  [&](double r, Random& random) { return speed_unit * draw_hernquist_speed(r, random); });
  move_to_centre_of_mass(particles);
  return particles;
}

}  // namespace starling::sim
