// Equations of state, cooling, adaptive softening, block steps and sinks.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/sim/engines.hpp"

namespace starling::tests {
namespace {

using sim::EquationOfState;
using sim::WithForces;

double mass_of(const Particles& particles) {
  return std::accumulate(particles.mass.begin(), particles.mass.end(), 0.0);
}

class GasPhysics : public OnEngine {};
ON_EVERY_ENGINE(GasPhysics);

TEST_P(GasPhysics, IsothermalAndBarotropicPressuresFollowTheirFormulas) {
  for (const EquationOfState eos : {EquationOfState::isothermal, EquationOfState::barotropic}) {
    Settings settings = without_gravity();
    settings.gas.eos = eos;
    settings.gas.sound_speed = 3;
    settings.gas.sound_speed_slope = 0.25;
    settings.gas.critical_density = 0.5;
    settings.external.centre = {5, 0, 0};
    Particles particles = stirred_cloud(300);
    for (Vector3d& position : particles.position) position = 3.0 * position;
    Driver driver = start(particles, settings);
    driver.advance({.steps = 2});
    const Particles gas = driver.snapshot(WithForces::no);
    for (std::size_t i = 0; i < gas.size(); i += 5) {
      const double stiffening =
          eos == EquationOfState::barotropic ? std::pow(gas.density[i] / 0.5, 2.0 / 3) : 0;
      const double expected =
          9 / std::sqrt(length(gas.position[i] - settings.external.centre)) * (1 + stiffening);
      ASSERT_NEAR(2.0 / 3 * gas.internal_energy[i] / expected, 1, 1e-5);
    }
  }
}

TEST_P(GasPhysics, IsothermalGasPushesLikeIdealGasOfTheSamePressure) {
  Particles particles = stirred_cloud(300);
  std::ranges::fill(particles.velocity, Vector3d{});
  std::ranges::fill(particles.internal_energy, 6);
  Settings isothermal = without_gravity();
  isothermal.gas.eos = EquationOfState::isothermal;
  isothermal.gas.sound_speed = 2;
  const auto kinetic = [&](const Settings& settings) {
    Driver driver = start(particles, settings);
    driver.advance({.time = 1e-6});
    return driver.report().kinetic;
  };
  EXPECT_NEAR(kinetic(isothermal) / kinetic(without_gravity()), 1, 1e-4);
}

TEST_P(GasPhysics, BetaCoolingTakesAnEFoldInBetaRadians) {
  Particles particles;
  add(particles, {.position = {4, 0, 0},
                  .velocity = {0, 1.5, 0},
                  .mass = 1e-9,
                  .type = ParticleType::gas,
                  .energy = 1e-3});
  Settings settings;
  settings.external.point.mass = 9;
  settings.gas.cooling_beta = 0.5;
  Driver driver = start(particles, settings);
  driver.advance({.time = 0.5 * 4 / 1.5});
  EXPECT_NEAR(driver.snapshot(WithForces::no).internal_energy[0] / 1e-3, std::exp(-1), 1e-3);
}

TEST_P(GasPhysics, AdaptiveSofteningMatchesTheDirectSumAndKeepsTheEnergy) {
  Particles particles = stirred_cloud(sized(1500, 300));
  for (std::size_t i = 0; i < particles.size(); ++i) particles.type[i] = ParticleType::gas;
  Settings settings = softened(0.004);
  settings.gravity.adaptive = true;
  settings.gravity.accuracy = 1e-5;
  settings.time.max_step = 2e-4;
  Driver driver = start(particles, settings);
  EXPECT_LT(force_error(driver).p99, 1e-4);

  // The smoothing lengths change the potential energy by far more than this, so it needs their terms in the
  // force.
  const sim::StepReport before = driver.report();
  driver.advance({.steps = 5});
  EXPECT_NEAR(driver.report().total_energy(), before.total_energy(),
              1e-3 * std::abs(driver.report().potential - before.potential));
  EXPECT_LT(length(driver.report().momentum - before.momentum), 1e-7);
}

TEST_P(GasPhysics, ABlastWakesItsNeighboursWhateverTheLongestStep) {
  const sim::Scene scene = sim::load_scene("sedov", {"generate.across=" + std::to_string(sized(20, 8))});
  const auto after_blast = [&](std::uint64_t levels) {
    Settings settings = scene.settings;
    settings.time.levels = levels;
    Driver driver = start(scene.particles, settings);
    driver.advance({.time = 0.02});
    return driver.report();
  };
  const sim::StepReport shared = after_blast(1);
  const sim::StepReport blocks = after_blast(20);
  EXPECT_EQ(blocks.step, 1U);
  EXPECT_LT(blocks.updates, blocks.substeps * scene.particles.size());
  EXPECT_NEAR(blocks.total_energy(), 1, 0.005);
  EXPECT_NEAR(blocks.kinetic / shared.kinetic, 1, 0.01);
}

TEST_P(GasPhysics, BlockStepsRepeatToTheBit) {
  Settings settings = softened(0.05);
  settings.time.levels = 4;
  settings.sinks = {0.05, 10};
  const auto run = [&](Capacities room) {
    Driver driver = start_on(GetParam(), stirred_cloud(sized(3000, 300)), settings, room);
    driver.advance({.steps = 1});
    return driver.snapshot(WithForces::no);
  };
  const Particles first = run(Capacities::usual_for(3000));
  const Particles second = run({2, 2});
  EXPECT_TRUE(first.position == second.position && first.internal_energy == second.internal_energy);
}

class Sinks : public OnEngine {
 protected:
  static Particles cold_cloud() {
    Particles particles = stirred_cloud(sized(1000, 300));
    std::ranges::fill(particles.internal_energy, 1e-3);
    for (std::size_t i = 0; i < particles.size(); ++i)
      particles.velocity[i] = Vector3d{0.3, 0, 0} - particles.position[i];
    return particles;
  }

  static Settings with_sinks(double radius, double density) {
    Settings settings = softened(0.02);
    settings.gravity.method = sim::GravityMethod::direct;
    settings.sinks = {radius, density};
    return settings;
  }
};
ON_EVERY_ENGINE(Sinks);

TEST_P(Sinks, OneFormsAtThePeakAndKeepsMassAndMomentum) {
  const Particles cloud = cold_cloud();
  Driver driver = start(cloud, with_sinks(0.1, 5));
  driver.advance({.steps = 8});
  const Particles result = driver.snapshot(WithForces::yes);
  ASSERT_EQ(std::ranges::count(result.type, ParticleType::sink), 1);
  const auto sink =
      static_cast<std::size_t>(std::ranges::find(result.type, ParticleType::sink) - result.type.begin());
  EXPECT_LT(result.size(), cloud.size() - 5);
  EXPECT_EQ(result.potential.size(), result.size());
  EXPECT_LT(length(result.position[sink]), 0.1);
  EXPECT_NEAR(mass_of(result), mass_of(cloud), 1e-8);
  EXPECT_LT(length(driver.report().momentum - start(cloud, softened(0.02)).report().momentum), 1e-7);
}

TEST_P(Sinks, NoneFormsInHotOrExpandingGas) {
  Particles hot = cold_cloud();
  std::ranges::fill(hot.internal_energy, 50);
  Particles expanding = cold_cloud();
  for (Vector3d& velocity : expanding.velocity) velocity = -velocity;
  for (const Particles& cloud : {hot, expanding}) {
    EXPECT_EQ(start(cloud, with_sinks(0.1, 5)).snapshot(WithForces::no).type, cloud.type);
  }
}

TEST_P(Sinks, OneThatEmptiesWholeLeavesStillHasAStep) {
  Particles cloud = stirred_cloud(sized(4000, 600));
  std::ranges::fill(cloud.type, ParticleType::gas);
  add(cloud, {.type = ParticleType::sink});
  Driver driver = start(cloud, with_sinks(0.9, 0));
  driver.advance({.steps = 1});
  EXPECT_LT(driver.snapshot(WithForces::no).size(), cloud.size() * 2 / 3);
  EXPECT_GT(driver.report().time, 1e-4);
}

TEST_P(Sinks, EachSwallowsWithinItsOwnRadius) {
  Particles particles;
  for (const double x : {0.0, 5.0}) {
    add(particles, {.position = {x, 0, 0}, .type = ParticleType::sink});
    add(particles, {.position = {x, 0.2, 0}, .mass = 0.25, .type = ParticleType::gas, .energy = 1});
  }
  particles.extra["sink_radius"] = {0, 0, 0.3, 0};
  const Particles after = start(particles, with_sinks(0.1, 0)).snapshot(WithForces::no);
  EXPECT_EQ(after.mass, (std::vector{1.0, 0.25, 1.25}));
  EXPECT_NEAR(after.extra.at("sink_radius")[2], 0.3, 1e-7);
}

TEST_P(Sinks, BoundOnesMergeIfAskedAndKeepMassAndMomentum) {
  Particles particles;
  for (const double mass : {1.0, 2.0, 4.0})  // a chain: the first is out of the last one's reach
    add(particles, {{0.07 * std::log2(mass), 0, 0}, {0, 0.1 * mass, 0}, mass, ParticleType::sink});
  add(particles, {{0.14, 0.05, 0}, {0, 0, 300}, 0.5, ParticleType::sink});  // which only passes
  add(particles, {.position = {9, 0, 0}, .mass = 1e-9, .type = ParticleType::gas, .energy = 1});
  Settings settings = with_sinks(0.1, 0);
  EXPECT_EQ(start(particles, settings).snapshot(WithForces::no).size(), 5U);

  settings.sinks.merge = true;
  Driver driver = start(particles, settings);
  driver.advance({.time = 0.2});
  const Particles after = driver.snapshot(WithForces::no);
  EXPECT_EQ(after.id, (std::vector<std::uint64_t>{3, 4, 5}));
  EXPECT_EQ(after.mass[0], 7);
  EXPECT_NEAR(driver.report().momentum.y, 2.1, 1e-4);
}

TEST_P(Sinks, GasWithinReachOfTwoGoesToTheNearerAcrossAPeriodicEdge) {
  Particles particles;
  add(particles, {.position = {0.01, 0.5, 0.5}, .type = ParticleType::sink});
  add(particles, {.position = {0.93, 0.5, 0.5}, .type = ParticleType::sink});
  add(particles, {.position = {0.99, 0.5, 0.5}, .mass = 0.25, .type = ParticleType::gas});
  add(particles, {.position = {0.1, 0.5, 0.5},
                  .velocity = {0, 50, 0},
                  .mass = 0.25,
                  .type = ParticleType::gas});  // flies by
  Settings settings = with_sinks(0.1, 0);
  settings.box = {{1, 1, 1}, {true, true, true}};
  const Particles result = start(particles, settings).snapshot(WithForces::no);
  EXPECT_EQ(result.id, (std::vector<std::uint64_t>{1, 2, 4}));
  EXPECT_EQ(result.mass, (std::vector{1.25, 1.0, 0.25}));
  EXPECT_NEAR(result.position[0].x, 0.006, 1e-9);
}

TEST(GasSettings, ThatMakeNoSenseAreRefusedByName) {
  for (const auto& [key, named] :
       {std::pair{"gas.eos=isothermal", "gas.sound_speed"}, std::pair{"sinks.density=1", "sinks.radius"},
        std::pair{"sinks.radius=0.1", "gravity"}}) {
    const sim::Scene scene = sim::load_scene("noh", {"generate.count=100", key});
    try {
      start_on(Engine::cpu, scene.particles, scene.settings);
      ADD_FAILURE() << key;
    } catch (const std::runtime_error& error) {
      EXPECT_NE(std::string(error.what()).find(named), std::string::npos) << error.what();
    }
  }
}

}  // namespace
}  // namespace starling::tests
