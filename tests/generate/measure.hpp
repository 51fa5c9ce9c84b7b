// Plain measurements of generated particles, which owe nothing to the solver.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "sim/particles/particles.hpp"

namespace starling::tests {

inline double kinetic_energy(const sim::Particles& particles) {
  double sum = 0;
  for (std::size_t i = 0; i < particles.size(); ++i) {
    sum += particles.mass[i] * dot(particles.velocity[i], particles.velocity[i]) / 2;
  }
  return sum;
}

/// Unsoftened, for G = 1.
inline double potential_energy(const sim::Particles& particles) {
  double sum = 0;
  for (std::size_t i = 0; i < particles.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      sum -= particles.mass[i] * particles.mass[j] / length(particles.position[i] - particles.position[j]);
    }
  }
  return sum;
}

/// The variance of one component of the velocity, in the shell within a tenth of a radius.
inline double dispersion_squared_near(double radius, const sim::Particles& particles) {
  double sum = 0;
  double count = 0;
  for (std::size_t i = 0; i < particles.size(); ++i) {
    if (std::abs(length(particles.position[i]) - radius) < 0.1 * radius) {
      sum += dot(particles.velocity[i], particles.velocity[i]) / 3;
      ++count;
    }
  }
  return sum / count;
}

/// The radius about the origin that holds a share of the particles of one type.
inline double radius_holding(double share, const sim::Particles& particles, sim::ParticleType type) {
  std::vector<double> radii;
  for (std::size_t i = 0; i < particles.size(); ++i) {
    if (particles.type[i] == type) {
      radii.push_back(length(particles.position[i]));
    }
  }
  std::ranges::sort(radii);
  return radii.at(static_cast<std::size_t>(share * static_cast<double>(radii.size() - 1)));
}

}  // namespace starling::tests
