// Small particle systems for the solver's tests.
#pragma once

#include <cstdint>
#include <random>
#include <string>

#include "sim/scene/scene.hpp"

namespace starling::tests {

using sim::Particles;
using sim::ParticleType;
using sim::Settings;
using sim::Vector3d;

inline Particles generated(const std::string& scene, std::size_t count) {
  return sim::load_scene(scene, {"generate.count=" + std::to_string(count)}).particles;
}

inline Settings softened(double softening) {
  Settings settings;
  settings.gravity.softening.fill(softening);
  return settings;
}

inline Settings without_gravity() {
  Settings settings;
  settings.gravity.constant = 0;
  return settings;
}

struct Particle {
  Vector3d position{};
  Vector3d velocity{};
  double mass = 1;
  ParticleType type = ParticleType::halo;
  double energy = 0;
};

inline void add(Particles& particles, const Particle& particle) {
  particles.internal_energy.resize(particles.size());
  particles.id.push_back(particles.size() + 1);
  particles.type.push_back(particle.type);
  particles.mass.push_back(particle.mass);
  particles.position.push_back(particle.position);
  particles.velocity.push_back(particle.velocity);
  particles.internal_energy.push_back(particle.energy);
}

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : random_(seed) {}

  /// From 0 to 1.
  double fraction() { return static_cast<double>(random_() >> 11U) * 0x1p-53; }
  /// In the cube from -1 to 1.
  Vector3d point() { return {2 * fraction() - 1, 2 * fraction() - 1, 2 * fraction() - 1}; }

 private:
  std::mt19937_64 random_;
};

/// A cloud of stirred gas with unequal masses and stars mixed in.
inline Particles stirred_cloud(std::size_t count) {
  Dice dice(7);
  Particles particles;
  while (particles.size() < count) {
    const Vector3d point = dice.point();
    add(particles, {.position = dot(point, point) * point,
                    .velocity = 0.5 * dice.point() - 0.3 * point,
                    .mass = (0.5 + dice.fraction()) / static_cast<double>(count),
                    .type = particles.size() % 5 == 4 ? ParticleType::star : ParticleType::gas,
                    .energy = 0.1 + 0.2 * dice.fraction()});
  }
  return particles;
}

}  // namespace starling::tests
