#include "sim/particles/internal_units.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace starling::sim::detail {
namespace {

double power_of_two_near(double value) {
  return std::isnormal(value) ? std::ldexp(1.0, std::ilogb(value)) : 1;
}

/// The median distance between particles of a sample, which no outlier or offset affects.
double typical_separation(const std::vector<Vector3d>& positions) {
  constexpr std::size_t most_pairs = 1000;
  const std::size_t size = positions.size();
  std::vector<double> separations;
  for (std::size_t first = 0; first < size; first += size / most_pairs + 1) {
    const double separation = length(positions[first] - positions[(first + size / 2) % size]);
    if (separation > 0) separations.push_back(separation);
  }
  if (separations.empty()) return 0;
  const auto middle = separations.begin() + std::ssize(separations) / 2;
  std::ranges::nth_element(separations, middle);
  return *middle;
}

}  // namespace

InternalUnits InternalUnits::suited_to(const Particles& particles, const Settings& settings) {
  double total_mass = 0;
  double energy = 0;
  for (std::size_t i = 0; i < particles.size(); ++i) {
    const double thermal = particles.type[i] == ParticleType::gas ? particles.internal_energy[i] : 0;
    total_mass += particles.mass[i];
    energy += particles.mass[i] * (dot(particles.velocity[i], particles.velocity[i]) + thermal);
  }
  const double separation = typical_separation(particles.position);

  InternalUnits units;
  units.length =
      power_of_two_near(separation > 0 ? separation : std::ranges::max(settings.gravity.softening));
  units.mass = power_of_two_near(total_mass);
  units.velocity = power_of_two_near(
      std::sqrt(settings.gravity.constant * units.mass / units.length + energy / units.mass));
  return units;
}

Settings InternalUnits::convert(Settings settings) const {
  settings.gravity.constant *= mass / length / specific_energy();
  for (double& softening : settings.gravity.softening) softening /= length;
  settings.time.max_step /= time();
  return settings;
}

}  // namespace starling::sim::detail
