// Radial profiles from a sample of particles.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "render/renderer.hpp"
#include "sim/math/sphere.hpp"

namespace starling::app {

struct Shell {
  double radius;
  double density;
  double dispersion;  ///< Of one component of the velocity.
};

/// Shells of even width in log radius, from the radius that holds a few dozen of the sample to the one that
/// holds most of it. Each sampled particle stands for `weight`.
inline std::vector<Shell> radial_profile(std::vector<render::ParticleFacts> sample,
                                         const sim::Vector3d& centre, double weight) {
  constexpr int shells = 24;
  constexpr std::size_t innermost = 20;
  const auto radius_of = [&](const render::ParticleFacts& particle) {
    return length(particle.position - centre);
  };
  std::ranges::sort(sample, {}, radius_of);
  if (sample.size() < 5 * innermost || radius_of(sample[innermost]) == 0) return {};
  const double first = radius_of(sample[innermost]);
  const double last = radius_of(sample[sample.size() * 98 / 100]);

  std::vector<Shell> profile;
  auto next = sample.begin();
  double inner = 0;
  for (int shell = 0; shell < shells; ++shell) {
    const double outer = first * std::pow(last / first, shell / (shells - 1.0));
    double mass = 0;
    double squares = 0;
    sim::Vector3d momentum{};
    for (; next != sample.end() && radius_of(*next) <= outer; ++next) {
      mass += next->mass;
      momentum += next->mass * next->velocity;
      squares += next->mass * dot(next->velocity, next->velocity);
    }
    const double volume = sim::detail::shell_volume(inner, outer);
    if (mass > 0)
      profile.push_back({(inner + outer) / 2, weight * mass / volume,
                         std::sqrt(std::max(squares - (dot(momentum, momentum) / mass), 0.0) / (3 * mass))});
    inner = outer;
  }
  return profile;
}

}  // namespace starling::app
