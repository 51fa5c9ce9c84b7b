// Gas for the tests of cooling and stars, in kpc, 1e10 solar masses and km/s.
#pragma once

#include "sim/cooling/primordial.hpp"
#include "sim/time/expansion.hpp"
#include "tests/sim/engines.hpp"

namespace starling::tests {

inline constexpr double myr = 1e6 * sim::cgs::year * sim::Units{}.velocity / sim::Units{}.length;

/// A periodic cubic lattice at rest. It has a G, but no gravity.
struct EvenGas {
  Particles particles;
  Settings settings;
  double density;
  double side;

  /// `theta` is T / mu, and `suns` each particle's mass.
  EvenGas(std::size_t across, double hydrogen, double theta, double suns)
      : density(hydrogen * sim::cgs::proton_mass / sim::detail::hydrogen_share /
                sim::Units{}.of(sim::dimension::density)),
        side(static_cast<double>(across) * std::cbrt(1e-10 * suns / density)) {
    settings.gravity.constant = sim::Units{}.gravitational_constant();
    settings.gravity.method = sim::GravityMethod::none;
    settings.box = {{side, side, side}, {true, true, true}};
    for (std::size_t i = 0; i < across * across * across; ++i) {
      const auto place = [&](std::size_t n) {
        return (static_cast<double>(n % across) + 0.5) * side / static_cast<double>(across);
      };
      add(particles, {.position = {place(i), place(i / across), place(i / across / across)},
                      .mass = 1e-10 * suns,
                      .type = ParticleType::gas,
                      .energy = 1.5e-10 * theta * sim::cgs::boltzmann_constant / sim::cgs::proton_mass});
    }
  }

  /// In a flat universe of matter, with h = 0.7. The density is then comoving.
  void expand_from(double a) {
    settings.cosmology = {.omega_matter = 1, .h = 0.7, .hubble = 0.07};
    particles.time = a;
  }

  /// Its supernovae are due after this time.
  void add_star(const Vector3d& position, const Vector3d& velocity, double suns, double delay) {
    add(particles, {position, velocity, 1e-10 * suns, ParticleType::star});
    particles.extra["supernova_delay"].resize(particles.size());
    particles.extra["supernova_delay"].back() = delay;
  }
};

/// A small galaxy that forms stars in haste, and whose supernovae soon follow.
inline sim::Scene hasty_galaxy(std::size_t count, std::vector<std::string> keys = {}) {
  keys.insert(keys.begin(),
              {"generate.count=" + std::to_string(count), "generate.shares=1,1,10,1",
               "generate.equilibrium=alone", "gravity.softening=0.4", "stars.threshold=0.01",
               "stars.efficiency=1", "stars.delay=0.5", "time.max_step=1 Myr", "time.levels=6"});
  return sim::load_scene("agora-disc", keys);
}

}  // namespace starling::tests
