// An expanding universe, beside its exact solutions. The box has a side of 1, and H0 = G = 1.
#include "sim/time/expansion.hpp"

#include <numbers>

#include "sim/cosmology/growth.hpp"
#include "tests/sim/engines.hpp"

namespace starling::tests {
namespace {

constexpr double wave_number = 2 * std::numbers::pi;

/// A column of a cubic lattice, which periodic gravity cannot tell from the whole.
struct Universe {
  Settings settings;
  Particles particles;
  std::vector<double> lattice;  ///< Each particle's x, before it is displaced.

  Universe(const sim::CosmologySettings& cosmology, int along, double a, double gas_share = 0) {
    const int across = along / 8;
    const double d = 1.0 / along;
    settings.cosmology = cosmology;
    settings.cosmology.hubble = 1;
    settings.box = {{1, 0.125, 0.125}, {true, true, true}};
    settings.gravity.softening.fill(d / 40);
    particles.time = a;
    for (const bool is_gas : {false, true}) {
      const double share = is_gas ? gas_share : 1 - gas_share;
      for (int i = 0; i < along * across * across && share > 0; ++i) {
        const auto place = [&](int n) { return (n + (is_gas ? 0.25 : 0.75)) * d; };
        particles.type.push_back(is_gas ? sim::ParticleType::gas : sim::ParticleType::halo);
        particles.id.push_back(particles.id.size());
        particles.mass.push_back(share * sim::detail::mean_matter_density(settings.cosmology, 1) * d * d * d);
        particles.position.push_back(
            {place(i % along), place(i / along % across), place(i / along / across)});
        lattice.push_back(place(i % along));
      }
    }
    particles.velocity.resize(particles.size());
    if (gas_share > 0) particles.internal_energy.assign(particles.size(), 1e-8);
  }

  /// Zel'dovich's plane wave, whose shells cross when D1 reaches `crossing`.
  void ripple(double crossing) {
    const double a = particles.time;
    const auto growth = sim::detail::growth_at(a, settings.cosmology);
    const double rate = sim::detail::Expansion{settings.cosmology}.relative_rate(a);
    for (std::size_t i = 0; i < particles.size(); ++i) {
      const double shift = -growth.first / crossing * std::sin(wave_number * lattice[i]) / wave_number;
      particles.position[i].x += shift;
      particles.velocity[i].x = std::sqrt(a) * rate * growth.first_rate * shift;
    }
  }

  /// The largest, as a share of the wave's amplitude.
  [[nodiscard]] double error_of(const Particles& later, double crossing) const {
    const double amplitude =
        sim::detail::growth_at(later.time, settings.cosmology).first / crossing / wave_number;
    double error = 0;
    for (std::size_t i = 0; i < later.size(); ++i)
      error = std::max(
          error, std::abs(later.position[i].x - lattice[i] + amplitude * std::sin(wave_number * lattice[i])));
    return error / amplitude;
  }
};

constexpr sim::CosmologySettings only_matter{.omega_matter = 1};
constexpr sim::CosmologySettings evolving{.omega_matter = 0.32, .omega_lambda = 0.68, .w0 = -0.9, .wa = 0.3};

using Expanding = OnEngine;
ON_EVERY_ENGINE(Expanding);
using LongExpanding = OnEngine;
ON_REAL_ENGINES(LongExpanding);

TEST_P(Expanding, FreeParticlesKeepTheirMomentum) {
  Universe universe(only_matter, 8, 0.25);
  universe.settings.gravity.method = sim::GravityMethod::none;
  universe.settings.time.max_step = 0.1;
  for (Vector3d& velocity : universe.particles.velocity) velocity.x = 0.08;
  Driver driver = start(universe.particles, universe.settings);
  driver.advance({.time = 1}, {});
  const Particles today = driver.snapshot({});
  const double momentum = 0.08 * std::pow(0.25, 1.5);
  EXPECT_EQ(today.time, 1);
  EXPECT_NEAR(today.velocity[0].x, momentum, 1e-15);
  EXPECT_NEAR(today.position[0].x - universe.lattice[0], momentum * 2 * (2 - 1), 1e-12);
}

TEST_P(LongExpanding, EvenGasStaysAtRestAndCoolsAdiabatically) {
  for (const double gamma : {5.0 / 3, 1.4}) {
    Universe universe(evolving, 64, 0.1, 1);
    universe.settings.gravity.method = sim::GravityMethod::none;
    universe.settings.gas.gamma = gamma;
    universe.settings.time.max_step = 0.1;
    Driver driver = start(universe.particles, universe.settings);
    driver.advance({.time = 0.5}, {});
    const Particles later = driver.snapshot({});
    for (std::size_t i = 0; i < later.size(); ++i) {
      ASSERT_NEAR(later.internal_energy[i] / 1e-8, std::pow(5, 3 - 3 * gamma), 1e-6);
      ASSERT_LT(length(later.position[i] - universe.particles.position[i]), 1e-8);
    }
  }
}

TEST_P(LongExpanding, APancakeFollowsZeldovich) {
  for (const std::uint64_t levels : {std::uint64_t{1}, sim::automatic_levels, std::uint64_t{3}}) {
    Universe universe(only_matter, 32, 0.01);
    universe.settings.time.levels = levels;
    universe.ripple(0.5);
    Driver driver = start(universe.particles, universe.settings);
    for (const auto& [a, limit] : {std::pair{0.25, 0.005}, {0.4, 0.01}}) {
      driver.advance({.time = a}, {});
      EXPECT_LT(universe.error_of(driver.snapshot({}), 0.5), limit) << a << " with levels " << levels;
    }
  }
}

TEST_P(LongExpanding, APancakeHeatsItsGasAdiabatically) {
  Universe universe(only_matter, 64, 0.05, 0.1);
  universe.ripple(0.5);
  const auto compression = [&](double a, std::size_t i) {
    return 1 / (1 - a / 0.5 * std::cos(wave_number * universe.lattice[i]));
  };
  Driver driver = start(universe.particles, universe.settings);
  driver.advance({.time = 0.15}, {});
  const Particles later = driver.snapshot({});
  // The kernel smooths the density by a percent or two.
  for (std::size_t i = later.size() / 2; i < later.size(); ++i)
    ASSERT_NEAR(later.internal_energy[i] /
                    (1e-8 / 9 * std::pow(compression(0.15, i) / compression(0.05, i), 2.0 / 3)),
                1, 0.02)
        << i;
}

TEST_P(LongExpanding, AFaintWaveGrowsLinearlyBesideEvolvingDarkEnergy) {
  Universe universe(evolving, 64, 0.04);
  universe.ripple(20);
  Driver driver = start(universe.particles, universe.settings);
  driver.advance({.time = 1}, {});
  const Particles today = driver.snapshot({});
  double amplitude = 0;
  for (std::size_t i = 0; i < today.size(); ++i)
    amplitude -=
        2 * (today.position[i].x - universe.lattice[i]) * std::sin(wave_number * universe.lattice[i]);
  EXPECT_NEAR(std::pow(amplitude / static_cast<double>(today.size()) * 20 * wave_number, 2), 1, 0.005);
}

TEST_P(LongExpanding, EnergyFollowsLayzerAndIrvinePastShellCrossing) {
  Universe universe(evolving, 32, 0.05);
  universe.settings.gravity.softening.fill(0.01);
  universe.settings.time.levels = sim::automatic_levels;
  universe.ripple(0.4);
  Driver driver = start(universe.particles, universe.settings);
  const double at_start = driver.report().total_energy();
  driver.advance({.time = 1}, {});
  EXPECT_NEAR(driver.report().total_energy(), at_start, 2e-3 * std::abs(driver.report().potential));
}

TEST_P(LongExpanding, ResumesToTheBitWithAPhysicalSoftening) {
  Universe universe(evolving, 32, 0.2, 0.15);
  universe.settings.time.levels = 4;
  universe.settings.gravity.softening.fill(0.005);
  universe.settings.gravity.physical_softening.fill(0.0012);
  universe.ripple(0.3);
  Driver unbroken = start(universe.particles, universe.settings);
  unbroken.advance({.time = 0.4, .steps = 12}, {});
  Driver resumed = resume_on(GetParam(), unbroken.save(), universe.settings);
  unbroken.advance({.time = 0.4}, {});
  resumed.advance({.time = 0.4}, {});
  expect_same_bits(unbroken.snapshot({}), resumed.snapshot({}));
  EXPECT_EQ(unbroken.report().total_energy(), resumed.report().total_energy());
}

}  // namespace
}  // namespace starling::tests
