// Densities and gas forces at one instant, against sums over all pairs and known answers.
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "sim/neighbours/smoothing_kernel.hpp"
#include "tests/sim/engines.hpp"

namespace starling::tests {
namespace {

using sim::WithForces;

using sim::GasKernel;
constexpr std::array all_kernels{GasKernel::cubic, GasKernel::wendland_c2, GasKernel::wendland_c4};

/// The kernels as they are usually printed, which is not how the solver writes them.
double kernel(double r, double h, GasKernel kind) {
  const double q = std::min(r / h, 1.0);
  const double volume = std::numbers::pi * h * h * h;
  if (kind == GasKernel::wendland_c2) return 10.5 * std::pow(1 - q, 4) * (1 + 4 * q) / volume;
  if (kind == GasKernel::wendland_c4)
    return 495.0 / 32 * std::pow(1 - q, 6) * (1 + 6 * q + 35 * q * q / 3) / volume;
  return 8 * (q < 0.5 ? 1 - 6 * q * q + 6 * q * q * q : 2 * std::pow(1 - q, 3)) / volume;
}

struct Surroundings {
  double density = 0;
  double neighbours = 0;
};

Surroundings sum_over_all(const Particles& particles, std::size_t i, double h, const Settings& settings) {
  const GasKernel kind = settings.gas.kernel;
  const auto period = sim::detail::PeriodicBox::from(settings.box).period;
  const auto copies = [&](double side) { return side > 0 ? static_cast<int>(h / side) + 1 : 0; };
  Surroundings sums;
  for (int x = -copies(period.x); x <= copies(period.x); ++x) {
    for (int z = -copies(period.z); z <= copies(period.z); ++z) {
      for (std::size_t j = 0; j < particles.size(); ++j) {
        const double r =
            length(particles.position[i] - particles.position[j] + Vector3d{x * period.x, 0, z * period.z});
        if (particles.type[j] != ParticleType::gas || r >= h) continue;
        sums.density += particles.mass[j] * kernel(r, h, kind);
        sums.neighbours += 4 * std::numbers::pi / 3 * h * h * h * kernel(r, h, kind);
      }
    }
  }
  sums.density -=
      sim::detail::KernelConstants::of(settings.gas).own_excess * particles.mass[i] * kernel(0, h, kind);
  return sums;
}

double exact_density(const Particles& particles, std::size_t i, const Settings& settings) {
  double low = 0;
  double high = 20;
  for (int round = 0; round < 50; ++round) {
    const double h = (low + high) / 2;
    (sum_over_all(particles, i, h, settings).neighbours < settings.gas.neighbours ? low : high) = h;
  }
  return sum_over_all(particles, i, high, settings).density;
}

Settings with_kernel(GasKernel kind, double neighbours) {
  Settings settings = without_gravity();
  settings.gas.kernel = kind;
  settings.gas.neighbours = neighbours;
  return settings;
}

void expect_exact_densities(const Particles& result, const Settings& settings) {
  for (std::size_t i = 0; i < result.size(); ++i) {
    if (result.type[i] != ParticleType::gas) {
      ASSERT_EQ(result.density[i], 0);
      continue;
    }
    const Surroundings exact = sum_over_all(result, i, result.smoothing_length[i], settings);
    ASSERT_NEAR(exact.neighbours / settings.gas.neighbours, 1, 4e-4) << i;
    ASSERT_NEAR(result.density[i] / exact.density, 1, 1e-4) << i;
  }
}

class Gas : public OnEngine {
 protected:
  /// Rates of change, from one very short step.
  static Particles rates(const Particles& particles, const Settings& settings) {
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
  for (const GasKernel kind : all_kernels) {
    const Settings settings = with_kernel(kind, sim::usual_neighbours(kind));
    expect_exact_densities(start(particles, settings).snapshot(WithForces::no), settings);
  }
}

TEST_P(Gas, DensitiesStayConvergedFromStepToStep) {
  Driver driver = start(stirred_cloud(sized(3000, 400)), without_gravity());
  driver.advance({.steps = 6});
  expect_exact_densities(driver.snapshot(WithForces::no), without_gravity());
}

TEST_P(Gas, NeighboursComeFromEveryImageOfABoxThinnerThanTheKernel) {
  for (const double thickness : {0.7, 0.01}) {
    Settings settings = without_gravity();
    settings.box = {{1.5, 0, thickness}, {true, false, true}};
    expect_exact_densities(start(stirred_cloud(sized(1000, 150)), settings).snapshot(WithForces::no),
                           settings);
  }
}

TEST_P(Gas, TheMostNeighboursAndAContrastOfAHundredMillionDropNone) {
  Particles particles = stirred_cloud(sized(4000, 1400));
  for (std::size_t i = 0; i < particles.size(); i += 2) particles.position[i] = 2e-3 * particles.position[i];
  const Settings settings = with_kernel(GasKernel::wendland_c4, 512);
  const Particles result = start(particles, settings).snapshot(WithForces::no);
  expect_exact_densities(result, settings);
  EXPECT_GT(std::ranges::max(result.density), 1e8);
}

// Their leaves' walks are long, and so test each target. The ejecta are heavy, so that a pair which only one
// side has found would show in the momentum.
TEST_P(Gas, EjectaAroundADenseBallFindAllTheirNeighbours) {
  Dice dice(3);
  Particles all;
  for (int i = 0; i < 6000; ++i)
    add(all, {.position = dice.point(), .mass = 1, .type = ParticleType::gas, .energy = 1});
  for (int i = 0; i < 300; ++i) {
    const Vector3d direction = dice.point();
    add(all, {.position = std::pow(30, i / 300.0) / length(direction) * direction,
              .mass = 30,
              .type = ParticleType::gas,
              .energy = 1});
  }
  const Driver driver = start(all, without_gravity());
  expect_exact_densities(driver.snapshot(WithForces::no), without_gravity());
  const std::vector pushes = downloaded(driver.backend(), driver.backend().particles().gas_acceleration);
  const std::vector masses = downloaded(driver.backend(), driver.backend().particles().mass);
  Vector3d net{};
  double gross = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    net += sim::vector_cast<double>(masses[i] * pushes[i]);
    gross += length(masses[i] * pushes[i]);
  }
  EXPECT_LT(length(net), 1e-6 * gross);
}

TEST_P(Gas, SmoothingLengthsOfTheInputDoNotMatter) {
  Particles particles = stirred_cloud(300);
  const Particles usual = start(particles, without_gravity()).snapshot(WithForces::no);
  particles.smoothing_length.assign(particles.size(), 1e30);
  EXPECT_EQ(start(particles, without_gravity()).snapshot(WithForces::no).density, usual.density);
}

// This holds only if the grad-h terms are right.
TEST_P(Gas, PressureForceIsTheGradientOfTheThermalEnergy) {
  Particles particles = stirred_cloud(150);
  for (const GasKernel kind : all_kernels) {
    Settings settings = with_kernel(kind, 50);
    settings.gas.viscosity = 0;
    settings.gas.gamma = 1.4;
    const Particles change = rates(particles, settings);

    const auto densities = [&](const Particles& state) {
      std::vector<double> result(state.size(), 1);
      for (std::size_t j = 0; j < state.size(); ++j) {
        if (state.type[j] == ParticleType::gas) result[j] = exact_density(state, j, settings);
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
  Settings settings = without_gravity();
  settings.gas.conduction = 0;
  const Particles change = rates(particles, settings);
  for (std::size_t i = 0; i < particles.size(); ++i) {
    if (particles.type[i] != ParticleType::gas) continue;
    ASSERT_NEAR(change.internal_energy[i] / particles.internal_energy[i], -(2.0 / 3) * 6, 1e-3);
  }
}

TEST_P(Gas, TheSwitchSparesContractionAndShearButNotACollision) {
  const auto heating = [](double floor, const auto& flow) {
    Particles particles = stirred_cloud(800);
    for (std::size_t i = 0; i < particles.size(); ++i) particles.velocity[i] = flow(particles.position[i]);
    std::ranges::fill(particles.internal_energy, 0);
    Settings settings = without_gravity();
    settings.gas.viscosity_floor = floor;
    const Particles change = rates(particles, settings);
    return std::accumulate(change.internal_energy.begin(), change.internal_energy.end(), 0.0);
  };
  const auto collision = [](const Vector3d& at) { return Vector3d{-std::tanh(20 * at.x), 0, 0}; };
  const auto contraction = [](const Vector3d& at) { return -at; };
  const auto shear = [](const Vector3d& at) { return Vector3d{at.y, 0, 0}; };
  EXPECT_GT(heating(0, collision), 0.3 * heating(1, collision));
  EXPECT_LT(heating(0, contraction), 1e-3 * heating(1, contraction));
  EXPECT_LT(heating(0, shear), 1e-3 * heating(0, collision));
}

TEST_P(Gas, ConductionMovesHeatFromHotToCold) {
  Particles particles = stirred_cloud(400);
  std::ranges::fill(particles.velocity, Vector3d{});
  std::ranges::fill(particles.internal_energy, 0.1);
  particles.internal_energy[7] = 1;
  const Particles change = rates(particles, without_gravity());
  EXPECT_LT(change.internal_energy[7], -0.1);
  EXPECT_NEAR(
      std::inner_product(particles.mass.begin(), particles.mass.end(), change.internal_energy.begin(), 0.0),
      0, 1e-3 * particles.mass[7] * -change.internal_energy[7]);
}

TEST_P(Gas, FewerParticlesThanNeighboursRun) {
  for (const std::size_t count : {1, 2, 5}) {
    expect_finite_after_steps(stirred_cloud(count));
    const sim::StepReport report = start(stirred_cloud(count), without_gravity()).report();
    EXPECT_EQ(report.lacking_neighbours, std::min<std::size_t>(count, 4));
    EXPECT_GT(report.largest_smoothing_length, 0);
  }
}

TEST_P(Gas, ParticlesAtOnePointRun) {
  Particles particles = stirred_cloud(300);
  for (int extra = 0; extra < 100; ++extra) {
    add(particles, {.position = {0.1, 0, 0}, .mass = 1e-3, .type = ParticleType::gas, .energy = 0.1});
  }
  expect_finite_after_steps(particles);
  Driver driver = start(particles, softened(0.01));
  driver.advance({.steps = 1});
  EXPECT_GT(driver.report().time_step, 1e-4);
}

TEST_P(Gas, ZeroEnergyRunsAndNeverTurnsNegative) {
  Particles particles = stirred_cloud(300);
  std::ranges::fill(particles.internal_energy, 0);
  expect_finite_after_steps(particles);
}

TEST_P(Gas, ABallThatExpandsAtMachAHundredNeedsNoFloor) {
  Particles particles = stirred_cloud(200);
  for (std::size_t i = 0; i < particles.size(); ++i) particles.velocity[i] = 50.0 * particles.position[i];
  Driver driver = start(particles, without_gravity());
  const double heat = driver.report().thermal;
  driver.advance({.time = 0.18});
  EXPECT_EQ(driver.report().floor_energy, 0);
  EXPECT_NEAR(driver.report().thermal / heat, 0.01, 0.002);  // ten times the radius
}

}  // namespace
}  // namespace starling::tests
