#include "sim/scene/softening.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "sim/generate/random.hpp"

namespace starling::sim {
namespace {

/// Medians, because one escaper would swamp a mean.
double median(std::vector<double> values) {
  const auto middle = values.begin() + (std::ssize(values) / 2);
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace

double choose_softening(const Particles& particles) {
  constexpr std::size_t samples = 256;
  constexpr std::size_t most_candidates = 65536;
  const std::vector<Vector3d>& positions = particles.position;
  Random random(0, 0);
  const auto any = [&] { return positions[random.bits() % positions.size()]; };

  std::vector<Vector3d> candidates(std::min(positions.size(), most_candidates));
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    candidates[i] = candidates.size() < positions.size() ? any() : positions[i];
  }

  std::vector<double> to_nearest;
  std::vector<double> to_any;
  for (std::size_t sample = 0; sample < samples; ++sample) {
    const Vector3d here = any();
    const double distance = length(any() - here);
    if (distance == 0) {
      continue;
    }
    double nearest_squared = distance * distance;
    for (const Vector3d& there : candidates) {
      const double squared = dot(there - here, there - here);
      nearest_squared = squared > 0 ? std::min(nearest_squared, squared) : nearest_squared;
    }
    to_any.push_back(distance);
    to_nearest.push_back(std::sqrt(nearest_squared));
  }
  if (to_any.empty()) {
    return 1;  // Particles at one point have no length of their own.
  }

  const double thinning =
      std::cbrt(static_cast<double>(candidates.size()) / static_cast<double>(positions.size()));
  const double softening = std::min(0.5 * thinning * median(to_nearest), 0.01 * median(to_any));
  return std::stod(fmt::format("{:.1e}", softening));
}

}  // namespace starling::sim
