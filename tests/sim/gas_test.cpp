// Densities and gas forces at one instant, against sums over all pairs and known answers.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "tests/sim/engines.hpp"

namespace starling::tests {
namespace {

using sim::WithForces;

/// The cubic spline as it is usually printed, which is not how the solver writes it.
double spline(double r, double h) {
  const double q = r / h;
  const double shape = q < 0.5 ? 1 - 6 * q * q + 6 * q * q * q : q < 1 ? 2 * std::pow(1 - q, 3) : 0;
  return 8 / (std::numbers::pi * h * h * h) * shape;
}

struct Surroundings {
  double density = 0;
  double neighbours = 0;
};

Surroundings sum_over_all(const Particles& particles, std::size_t i, double h) {
  Surroundings sums;
  for (std::size_t j = 0; j < particles.size(); ++j) {
    if (particles.type[j] != ParticleType::gas) continue;
    const double weight = spline(length(particles.position[i] - particles.position[j]), h);
    sums.density += particles.mass[j] * weight;
    sums.neighbours += 4 * std::numbers::pi / 3 * h * h * h * weight;
  }
  return sums;
}

double exact_density(const Particles& particles, std::size_t i, double neighbours) {
  double low = 0;
  double high = 20;
  for (int round = 0; round < 50; ++round) {
    const double h = (low + high) / 2;
    (sum_over_all(particles, i, h).neighbours < neighbours ? low : high) = h;
  }
  return sum_over_all(particles, i, high).density;
}

class Gas : public OnEngine {
 protected:
  /// Rates of change, from one very short step.
  static Particles rates(const Particles& particles, Settings settings) {
    constexpr double dt = 1e-7;
    Driver driver = start(particles, settings);
    driver.advance({.time = dt});
    Particles change = driver.snapshot(WithForces::no);
    for (std::size_t i = 0; i < particles.size(); ++i) {
      change.velocity[i] = 1 / dt * (change.velocity[i] - particles.velocity[i]);
      if (particles.type[i] != ParticleType::gas) continue;
      change.internal_energy[i] = (change.internal_energy[i] - particles.internal_energy[i]) / dt;
    }
    return change;
  }

  static void expect_finite_after_steps(const Particles& particles) {
    Driver driver = start(particles, softened(0.01));
    driver.advance({.steps = 3});
    const Particles result = driver.snapshot(WithForces::no);
    EXPECT_EQ(driver.report().step, 3U);
    for (std::size_t i = 0; i < result.size(); ++i) {
      ASSERT_TRUE(std::isfinite(length(result.velocity[i]) + result.internal_energy[i] + result.density[i]));
      ASSERT_GE(result.internal_energy[i], 0);
      ASSERT_EQ(result.smoothing_length[i] > 0, result.type[i] == ParticleType::gas);
    }
  }
};
ON_EVERY_ENGINE(Gas);

TEST_P(Gas, DensityAndNeighboursMatchASumOverAllParticles) {
  Particles particles = stirred_cloud(sized(4000, 1000));
  add(particles, {.position = {300, 0, 0}, .mass = 1e-3, .type = ParticleType::gas});  // far ejecta
  const Particles result = start(particles, without_gravity()).snapshot(WithForces::no);
  for (std::size_t i = 0; i < result.size(); ++i) {
    if (result.type[i] != ParticleType::gas) {
      ASSERT_EQ(result.density[i], 0);
      continue;
    }
    const Surroundings exact = sum_over_all(result, i, result.smoothing_length[i]);
    ASSERT_NEAR(exact.neighbours, 50, 0.02) << i;
    ASSERT_NEAR(result.density[i] / exact.density, 1, 1e-4) << i;
  }
}

// This holds only if the grad-h terms are right.
TEST_P(Gas, PressureForceIsTheGradientOfTheThermalEnergy) {
  Particles particles = stirred_cloud(150);
  Settings settings = without_gravity();
  settings.gas.viscosity = 0;
  settings.gas.gamma = 1.4;
  const Particles change = rates(particles, settings);

  const auto densities = [&](const Particles& state) {
    std::vector<double> result(state.size(), 1);
    for (std::size_t j = 0; j < state.size(); ++j) {
      if (state.type[j] == ParticleType::gas) result[j] = exact_density(state, j, settings.gas.neighbours);
    }
    return result;
  };
  const std::vector<double> before = densities(particles);
  for (const std::size_t i : {0, 11, 52, 103}) {
    constexpr double nudge = 1e-7;
    Particles moved = particles;
    moved.position[i].x += nudge;
    const std::vector<double> after = densities(moved);
    double work = 0;
    for (std::size_t j = 0; j < particles.size(); ++j) {
      work += particles.mass[j] * particles.internal_energy[j] * (std::pow(after[j] / before[j], 0.4) - 1);
    }
    EXPECT_NEAR(change.velocity[i].x, -work / nudge / particles.mass[i], 2e-3 * length(change.velocity[i]));
  }
}

TEST_P(Gas, ForcesConserveMomentumAngularMomentumAndEnergy) {
  const Particles particles = stirred_cloud(sized(4000, 800));
  const Particles change = rates(particles, without_gravity());
  Vector3d force{};
  Vector3d torque{};
  double power = 0;
  double scale = 0;
  for (std::size_t i = 0; i < particles.size(); ++i) {
    const Vector3d push = particles.mass[i] * change.velocity[i];
    force += push;
    torque += cross(particles.position[i], push);
    power += dot(particles.velocity[i], push) + particles.mass[i] * change.internal_energy[i];
    scale += length(push);
  }
  EXPECT_GT(scale, 0.1);
  EXPECT_LT(length(force), 1e-6 * scale);
  EXPECT_LT(length(torque), 1e-6 * scale);
  EXPECT_LT(std::abs(power), 1e-5 * scale);
}

TEST_P(Gas, UniformExpansionCoolsAdiabaticallyWithNoViscosity) {
  Particles particles = stirred_cloud(800);
  for (std::size_t i = 0; i < particles.size(); ++i) particles.velocity[i] = 2.0 * particles.position[i];
  const Particles change = rates(particles, without_gravity());
  for (std::size_t i = 0; i < particles.size(); ++i) {
    if (particles.type[i] != ParticleType::gas) continue;
    ASSERT_NEAR(change.internal_energy[i] / particles.internal_energy[i], -(2.0 / 3) * 6, 1e-3);
  }
}

TEST_P(Gas, FewerParticlesThanNeighboursRun) {
  for (const std::size_t count : {1, 2, 5}) expect_finite_after_steps(stirred_cloud(count));
}

TEST_P(Gas, ParticlesAtOnePointRun) {
  Particles particles = stirred_cloud(300);
  for (int extra = 0; extra < 100; ++extra) {
    add(particles, {.position = {0.1, 0, 0}, .mass = 1e-3, .type = ParticleType::gas, .energy = 0.1});
  }
  expect_finite_after_steps(particles);
}

TEST_P(Gas, ZeroEnergyRunsAndNeverTurnsNegative) {
  Particles particles = stirred_cloud(300);
  std::ranges::fill(particles.internal_energy, 0);
  expect_finite_after_steps(particles);
}

}  // namespace
}  // namespace starling::tests
