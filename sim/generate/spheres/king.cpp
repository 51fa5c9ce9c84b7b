#include "sim/generate/spheres/king.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "sim/generate/models.hpp"
#include "sim/generate/tools/populate.hpp"
#include "sim/particles/allocate.hpp"

namespace starling::sim {
namespace {

/// rho(W) ~ exp(W) erf(sqrt(W)) - sqrt(4 W / pi) (1 + 2 W / 3) (King 1966, AJ 71, 64).
double king_density(double depth) {
  const double W = std::max(depth, 0.0);
  return std::max(0.0, (std::exp(W) * std::erf(std::sqrt(W))) -
                           (std::sqrt(4 * W / std::numbers::pi) * (1 + (2 * W / 3))));
}

/// By rejection from v^2 (exp(W - v^2 / 2) - 1), which is at most v^2 exp(-v^2 / 2) (exp(W) - 1).
double draw_king_speed(double depth, Random& random) {
  const double ceiling = std::min(2 * depth, 2 / std::numbers::e) * std::expm1(depth);
  while (true) {
    const double speed = std::sqrt(2 * depth) * random.uniform();
    if (ceiling * random.uniform() <= speed * speed * std::expm1(depth - (speed * speed / 2))) {
      return speed;
    }
  }
}

}  // namespace

double KingProfile::density(double W) { return king_density(W); }

KingProfile::KingProfile(double central_depth) {
  constexpr double step = 1e-3;   // In ln r, by the midpoint rule.
  constexpr double inner = 1e-3;  // The density is taken as flat within this.
  const double central_density = king_density(central_depth);
  const auto mass_gain = [&](double r, double W) {
    return 9 * r * r * r * king_density(W) / central_density;
  };

  std::vector<double> radii{0, inner};
  std::vector<double> depths{central_depth, central_depth - (1.5 * inner * inner)};
  std::vector<double> masses{0, 3 * inner * inner * inner};
  while (depths.back() > 0) {
    const double r = radii.back();
    const double middle = r * std::exp(step / 2);
    const double middle_depth = depths.back() - (step / 2 * masses.back() / r);
    const double middle_mass = masses.back() + (step / 2 * mass_gain(r, depths.back()));
    const double fall = step * middle_mass / middle;
    const double taken = std::min(1.0, depths.back() / fall);  // The last step ends at the edge.
    radii.push_back(r * std::exp(taken * step));
    depths.push_back(std::max(0.0, depths.back() - fall));
    masses.push_back(masses.back() + (taken * step * mass_gain(middle, middle_depth)));
  }

  mass = masses.back();
  for (double& share : masses) {
    share /= mass;
  }
  depth = Curve(radii, depths);
  radius_holding = Curve(masses, radii);
}

Particles generate_king(const ModelRequest& request) {
  Particles particles = allocate_particles(request.count, WithGas::no, request.ranks);
  const KingProfile profile(request.central_depth);
  const double sigma = std::sqrt(request.gravitational_constant / profile.mass);
  populate_sphere(particles, request.seed, profile.radius_holding, [&](double r, Random& random) {
    return sigma * draw_king_speed(profile.depth(r), random);
  });
  move_to_centre_of_mass(particles);
  return particles;
}

}  // namespace starling::sim
