// Particles that feel only external fields, and runs that go backwards.
#include <cmath>
#include <numbers>

#include "sim/numerical_failure.hpp"
#include "tests/sim/engines.hpp"
#include "tests/support/crews.hpp"
#include "tests/support/scratch.hpp"

namespace starling::tests {
namespace {

using sim::FieldKind;

class TracerSteps : public OnEngine {
 protected:
  /// On bound orbits of many sizes about a unit mass.
  static Particles swarm(std::size_t count) {
    Particles particles = sim::load_scene("plummer", {"generate.count=" + std::to_string(count)}).particles;
    for (Vector3d& position : particles.position) position += Vector3d{0.2, 0.1, 0.05};
    return particles;
  }

  static Settings in_a_well(std::uint64_t levels) {
    Settings settings;
    settings.gravity.method = sim::GravityMethod::none;
    settings.time.levels = levels;
    settings.external.isochrone = {1, 0.3};
    return settings;
  }

  static Settings beside_a_bar(std::uint64_t levels) {
    Settings settings = in_a_well(levels);
    settings.external.fields = {{.kind = FieldKind::bar,
                                 .mass = 0.2,
                                 .radius = 1,
                                 .height = 0.2,
                                 .width = 0.2,
                                 .pattern_speed = 0.7,
                                 .growth_times = {-3, -1, 2},
                                 .growth = {0.3, 1, 0.5}},
                                {.kind = FieldKind::point,
                                 .mass = 0.1,
                                 .radius = 0.5,
                                 .path_times = {-4, -1, 3},
                                 .path = {3, 0, 1, 1, 1, 0, -2, 2, 0}}};
    return settings;
  }

  static double farthest_apart(const Particles& a, const Particles& b) {
    double most = 0;
    for (std::size_t i = 0; i < a.size(); ++i) most = std::max(most, length(a.position[i] - b.position[i]));
    return most;
  }
};
ON_EVERY_ENGINE(TracerSteps);

using RealTracerSteps = TracerSteps;
ON_REAL_ENGINES(RealTracerSteps);

TEST_P(TracerSteps, SharedOnesNeedNoTreeAndMatchThoseThatHaveOne) {
  const Particles particles = swarm(sized(3000, 200));
  for (const Settings& settings : {in_a_well(1), beside_a_bar(1)}) {
    Driver bare = start(particles, settings);
    Driver with_tree = start(particles, settings);
    with_tree.set_callback([](const auto& /*active*/) {});
    for (Driver* const driver : {&bare, &with_tree}) driver->advance({.steps = 5});
    EXPECT_EQ(bare.report().nodes, 0);
    EXPECT_GT(with_tree.report().nodes, 0);
    EXPECT_EQ(bare.report().updates, particles.size());
    EXPECT_LT(farthest_apart(bare.snapshot({}), with_tree.snapshot({})), 1e-9);
  }
}

/// The leapfrog's error in the energy is about (frequency dt)² / 8 of the depth, and must not grow.
TEST_P(RealTracerSteps, OwnOnesKeepEachEnergyForAHundredOrbits) {
  const Particles before = swarm(300);
  Driver driver = start(before, in_a_well(sim::automatic_levels));
  std::uint64_t updates = 0;
  driver.advance({.time = 300}, [&](const sim::StepReport& report) {
    updates += report.updates;
    return report.substeps == 1;
  });
  const Particles after = driver.snapshot({});
  ASSERT_EQ(after.time, 300);
  const auto depth = [](const Vector3d& x) { return 1 / (0.3 + std::hypot(0.3, length(x))); };
  const auto energy = [&](const Particles& all, std::size_t i) {
    return dot(all.velocity[i], all.velocity[i]) / 2 - depth(all.position[i]);
  };
  for (std::size_t i = 0; i < before.size(); ++i)
    EXPECT_NEAR(energy(after, i), energy(before, i), 0.025 * 0.025 * depth({}));
  EXPECT_GT(updates, 8 * driver.report().step * before.size());
}

/// Errors on the way in must cancel those on the way out, wherever the whole steps end. Each step's own is of
/// the third order in the accuracy, and what is left of them two orders higher.
TEST_P(RealTracerSteps, OwnOnesKeepTheEnergyOfAPlungingOrbit) {
  for (const double pericentre : {0.3, 1e-2, 1e-4}) {
    Particles lone = swarm(1);
    lone.position = {{2 - pericentre, 0, 0}};
    lone.velocity = {{0, std::sqrt(pericentre / (2 - pericentre)), 0}};
    Settings settings = in_a_well(sim::automatic_levels);
    settings.external = {.point = {1, 0}};
    Driver driver = start(lone, settings);
    constexpr double orbits = 10;
    driver.advance({.time = orbits * 2 * std::numbers::pi});
    const Particles after = driver.snapshot({});
    EXPECT_NEAR(dot(after.velocity[0], after.velocity[0]) / 2 - 1 / length(after.position[0]), -0.5,
                orbits * std::pow(0.025, 4) / pericentre);
  }
}

TEST_P(TracerSteps, OwnOnesAreCountedAndFollowACircle) {
  Particles lone = swarm(1);
  lone.position = {{1, 0, 0}};
  lone.velocity = {{0, 1, 0}};
  Settings settings = in_a_well(sim::automatic_levels);
  settings.external = {.point = {1, 0}};
  Driver driver = start(lone, settings);
  std::uint64_t updates = 0;
  driver.advance({.time = 2 * std::numbers::pi},
                 [&](const sim::StepReport& report) { return (updates += report.updates) > 0; });
  const double step = 1 / std::hypot(1 / 0.025, 1 / std::sqrt(0.025 / 2));
  EXPECT_NEAR(updates, 2 * std::numbers::pi / step, static_cast<double>(driver.report().step) + 1);
  // The phase lags by a third of the square of the step, for each radian.
  EXPECT_LT(farthest_apart(driver.snapshot({}), lone), 2 * std::numbers::pi * step * step / 2);
}

TEST_P(RealTracerSteps, OwnOnesConvergeOnSharedOnesInFieldsThatChange) {
  const auto after = [&](std::uint64_t levels, double accuracy) {
    Settings settings = beside_a_bar(levels);
    settings.time.accuracy = accuracy;
    Driver driver = start(swarm(50), settings);
    driver.advance({.time = 2});
    return driver.snapshot({});
  };
  const Particles fine = after(1, 2e-4);
  const double coarse = farthest_apart(after(sim::automatic_levels, 0.02), fine);
  EXPECT_LT(coarse, 0.01);
  EXPECT_LT(farthest_apart(after(sim::automatic_levels, 0.002), fine),
            coarse / 5);  // Some steps go as the root.
}

TEST_P(RealTracerSteps, AFallIntoAPointIsAFailure) {
  Particles lone = swarm(1);
  lone.position = {{1, 0, 0}};
  lone.velocity = {{}};
  Settings settings = in_a_well(sim::automatic_levels);
  settings.external = {.point = {1, 0}};
  EXPECT_THROW(start(lone, settings).advance({.time = 2}), sim::NumericalFailure);
  EXPECT_TRUE(is_refused([&] { start(lone, settings).advance({.time = 2}); }, {"external.point.radius"}));
}

TEST_P(TracerSteps, ResumeAndRunOnRanksToTheBit) {
  const Particles particles = swarm(sized(3000, 200));
  for (const std::uint64_t levels : {0, 1, 3}) {
    const Settings settings = beside_a_bar(levels);
    Driver one = start(particles, settings);
    one.advance({1e3, 1});
    Driver resumed = resume_on(GetParam(), one.save(), settings);
    for (Driver* const driver : {&one, &resumed}) driver->advance({1e3, 1});
    expect_same_bits(resumed.snapshot({}), one.snapshot({}));
    const Particles expected = one.snapshot({});
    on_ranks(3, [&](const Communicator& ranks) {
      Driver many = start(slice_of(particles, ranks), settings);
      many.advance({1e3, 2});
      expect_slice_of(expected, many.snapshot({}));
      EXPECT_EQ(many.report().updates, one.report().updates);
      EXPECT_EQ(many.report().kinetic, one.report().kinetic);
      EXPECT_EQ(many.report().nodes, one.report().nodes);
    });
  }
}

TEST_P(TracerSteps, GravityCanBeTurnedOnAndOffAgain) {
  Settings settings = in_a_well(1);
  settings.gravity.softening.fill(0.05);
  Driver driver = start(swarm(sized(2000, 200)), settings);
  driver.advance({.steps = 3});
  const double without = driver.report().potential;
  settings.gravity.method = sim::GravityMethod::tree;
  driver.configure(settings);
  EXPECT_LT(force_error(driver).p99, 1e-3);
  settings.gravity.method = sim::GravityMethod::none;
  driver.configure(settings);
  EXPECT_NEAR(driver.report().potential, without, 1e-12);
}

/// With even steps the leapfrog is its own inverse, but for the forces' single precision.
TEST_P(RealTracerSteps, ARunBackwardsIsUndoneByOneForwards) {
  for (const auto method : {sim::GravityMethod::none, sim::GravityMethod::direct}) {
    for (const double friction : {0.0, 3.0}) {
      Settings settings = beside_a_bar(1);
      settings.gravity.method = method;
      settings.gravity.softening.fill(0.3);
      settings.external.friction = friction;
      settings.time = {.accuracy = 1, .max_step = 0x1p-8, .is_backwards = true};
      const Particles today = swarm(200);
      Driver back = start(today, settings);
      const Vector3d momentum = back.report().angular_momentum;
      back.advance({.time = -2});
      EXPECT_EQ(back.report().time, -2);
      EXPECT_EQ(back.report().time_step, 0x1p-8);
      const Particles past = resume_on(GetParam(), back.save(), settings).snapshot({});
      EXPECT_GT(farthest_apart(past, today), 1);

      settings.time.is_backwards = false;
      EXPECT_LT(length(start(today, settings).report().angular_momentum - momentum), 1e-12);
      Driver forth = start(past, settings);
      forth.advance({.time = 0});
      // Friction takes the velocity of half a step before, so its error is of the first order.
      EXPECT_LT(farthest_apart(forth.snapshot({}), today), friction > 0 ? 0x1p-8 : 1e-5);
    }
  }
}

TEST(Backwards, IsRefusedForGasAndCannotChangeOnTheWay) {
  sim::Scene gas = sim::load_scene("evrard", {"generate.count=100", "time.backwards=true"});
  EXPECT_THROW(start_on(Engine::cpu, gas.particles, gas.settings), std::runtime_error);
  gas.settings.time.is_backwards = false;
  Driver driver = start_on(Engine::cpu, gas.particles, gas.settings);
  gas.settings.time.is_backwards = true;
  EXPECT_THROW(driver.configure(gas.settings), std::runtime_error);
}

}  // namespace
}  // namespace starling::tests
