// Block time steps: the timeline, orbits of very different periods, and that nothing but the cost changes.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <stdexcept>

#include "primitives/memory/readback.hpp"
#include "tests/sim/engines.hpp"

namespace starling::tests {
namespace {

using sim::StepReport;
using sim::WithForces;
using sim::detail::Backend;
using sim::detail::Shortage;
using sim::detail::StepState;
using sim::detail::Timeline;

Settings with_levels(Settings settings, std::uint64_t levels) {
  settings.time.levels = levels;
  return settings;
}

/// A cluster around a small, dense one, whose few particles need far shorter steps.
Particles cluster_with_core(std::size_t count) {
  Particles particles = generated("plummer", count);
  const std::size_t core = count / 50;
  const Particles model = generated("plummer", core);
  for (std::size_t i = 0; i < core; ++i) {
    particles.position[i] = 0.01 * model.position[i];
    particles.velocity[i] = std::sqrt(0.02 / 0.01) * model.velocity[i];
  }
  return particles;
}

/// The relative errors of the forces that a substep has just found.
std::vector<double> errors_of_active_particles(Backend& backend, const StepState& state) {
  const sim::detail::ParticleArrays& particles = backend.particles().arrays();
  std::vector<sim::detail::Level> level(particles.size);
  std::vector<sim::detail::StoredField> found(particles.size);
  backend.memory().download(level.data(), particles.level, sizeof(level[0]) * level.size());
  backend.memory().download(found.data(), particles.gravity, sizeof(found[0]) * found.size());
  std::vector<Index> active;
  for (Index i = 0; i < particles.size; ++i) {
    if (level[i] >= state.gate.first_active_level) active.push_back(i);
  }
  std::vector<double> errors;
  for (const auto& exact : backend.exact_gravity(active)) {
    const Vector3d miss =
        sim::vector_cast<double>(found[active[errors.size()]].acceleration) - exact.acceleration;
    errors.push_back(length(miss) / length(exact.acceleration));
  }
  return errors;
}

TEST(Timeline, EveryParticleTilesTheStepWithStepsThatAreShortEnough) {
  Dice dice(8);
  for (int trial = 0; trial < 50; ++trial) {
    Timeline timeline{2, 5, 3, 0, 0, 0};
    std::vector<sim::detail::Level> level(5);
    std::vector<double> wanted(5);
    std::vector<double> reached(5, timeline.start);
    double time = timeline.start;
    do {
      double shortest = sim::infinity;
      for (std::size_t i = 0; i < level.size(); ++i) {
        if (reached[i] == time)
          shortest = std::min(shortest, wanted[i] = 4 * std::pow(0.01, dice.fraction()));
      }
      timeline.plan_substep(shortest);
      for (std::size_t i = 0; i < level.size(); ++i) {
        ASSERT_EQ(level[i] >= timeline.first_starting, reached[i] == time);
        if (reached[i] != time) continue;
        level[i] = timeline.starting_level_for(wanted[i]);
        ASSERT_LE(level[i], timeline.deepest);
        ASSERT_LE(timeline.step_of(level[i]), wanted[i]);
        reached[i] += timeline.step_of(level[i]);
      }
      time = timeline.time_after_substep();
      timeline.tick = timeline.next_tick();
    } while (!timeline.is_between_steps());
    EXPECT_EQ(reached, std::vector<double>(5, timeline.end));
  }
}

class BlockSteps : public OnEngine {
 protected:
  /// Of the first step, making room until it fits. Counts the times that it did not.
  StepState take_substep(Backend& backend) {
    for (auto kind = sim::detail::StepKind::advance;; kind = sim::detail::StepKind::resume) {
      backend.give_order({kind, sim::infinity, 1});
      backend.queue_step();
      const StepState state = primitives::Readback(backend.memory(), backend.state()).wait();
      if (state.gate.shortage == Shortage::none) return state;
      ++shortages;
      backend.make_room(state.gate);
    }
  }

  std::size_t shortages = 0;
  const Particles cluster = cluster_with_core(sized(4000, 500));
  const Settings settings = with_levels(softened(2e-3), sized(6, 3));
};
ON_EVERY_ENGINE(BlockSteps);

class LongBlockSteps : public BlockSteps {};
ON_REAL_ENGINES(LongBlockSteps);

TEST_P(LongBlockSteps, EachPlanetTakesItsOwnStepAndConvergesAtSecondOrder) {
  Particles system;
  add(system, {});
  for (const double radius : {1.0, 4.0, 16.0}) {
    add(system, {.position = {radius, 0, 0}, .velocity = {0, 1 / std::sqrt(radius), 0}, .mass = 0});
  }
  constexpr double duration = 32;
  const auto misses = [&](double accuracy) {
    Settings kepler = with_levels({}, 12);
    kepler.time.accuracy = accuracy;
    Driver driver = start(system, kepler);
    driver.advance({.time = duration});
    EXPECT_EQ(driver.report().time, duration);
    EXPECT_EQ(driver.report().updates, 1 + driver.report().substeps * (64 + 8 + 1) / 64);
    std::vector<double> miss;
    for (const Vector3d& position : driver.snapshot(WithForces::no).position) {
      const double radius = length(system.position[miss.size()]);
      const double angle = duration / std::pow(radius, 1.5);
      miss.push_back(length(position - radius * Vector3d{std::cos(angle), std::sin(angle), 0}));
    }
    return miss;
  };
  const std::vector<double> coarse = misses(0.08);
  const std::vector<double> fine = misses(0.04);
  for (std::size_t planet = 1; planet < system.size(); ++planet) {
    EXPECT_NEAR(std::log2(coarse[planet] / fine[planet]), 2, 0.1) << planet;
  }
}

TEST_P(LongBlockSteps, KeepEnergyWithAFractionOfTheForces) {
  Driver driver = start(cluster, settings);
  const double energy = driver.report().total_energy();
  StepReport sum;
  driver.advance({.time = 0.1}, [&](const StepReport& report) {
    EXPECT_NEAR(report.total_energy() / energy, 1, 5e-3);
    sum.substeps += report.substeps;
    sum.rebuilds += report.rebuilds;
    sum.updates += report.updates;
    return true;
  });
  EXPECT_LT(sum.updates, sum.substeps * cluster.size() / 4);
  EXPECT_LT(sum.rebuilds, sum.substeps);
}

TEST_P(LongBlockSteps, AParticleGoesAsDeepAsItNeedsWithinAStep) {
  Particles pair;  // eccentricity 0.99, period 2 pi
  add(pair, {});
  add(pair, {.position = {1.99, 0, 0}, .velocity = {0, std::sqrt(0.01 / 1.99), 0}, .mass = 0});
  Settings kepler = with_levels({}, 10);
  kepler.time.accuracy = 0.01;
  Driver driver = start(pair, kepler);
  driver.advance({.time = 2 * std::numbers::pi});
  EXPECT_EQ(driver.report().step, 1U);
  EXPECT_LT(length(driver.snapshot(WithForces::no).position[1] - pair.position[1]), 0.02);
}

TEST_P(LongBlockSteps, AHeadOnCollisionStopsWithAMessage) {
  Particles pair;
  add(pair, {});
  add(pair, {.position = {1, 0, 0}});
  Driver driver = start(pair, with_levels({}, 8));
  EXPECT_THROW(driver.advance({.time = 10}), std::runtime_error);
  EXPECT_NEAR(driver.report().time, std::numbers::pi / 4, 1e-2);
}

TEST_P(BlockSteps, ARefittedTreeGivesTheActiveParticlesTheAccuracyAskedFor) {
  Driver driver = start(cluster, settings);
  std::vector<double> errors;
  for (StepState state{}; state.step == 0;) {
    state = take_substep(driver.backend());
    if (state.gate.is_rebuilding) continue;
    const std::vector<double> more = errors_of_active_particles(driver.backend(), state);
    ASSERT_EQ(more.size(), state.totals.particles);
    errors.insert(errors.end(), more.begin(), more.end());
  }
  ASSERT_GE(errors.size(), sized(1000, 5));
  std::ranges::sort(errors);
  EXPECT_LE(errors[errors.size() * 99 / 100], settings.gravity.accuracy);
  EXPECT_LE(errors.back(), 50 * settings.gravity.accuracy);
}

TEST_P(BlockSteps, TheTreeFollowsTheDirectSumThroughAWholeStep) {
  Settings direct = settings;
  direct.gravity.method = sim::GravityMethod::direct;
  Driver exact = start(cluster, direct);
  Driver tree = start(cluster, settings);
  for (Driver* driver : {&exact, &tree}) driver->advance({.steps = 1});
  EXPECT_EQ(tree.report().time, exact.report().time);

  // The core is chaotic, so only its forces can be judged.
  const Particles expected = exact.snapshot(WithForces::no);
  const Particles found = tree.snapshot(WithForces::no);
  std::size_t misses = 0;
  for (std::size_t i = cluster.size() / 50; i < cluster.size(); ++i) {
    const double kick = length(expected.velocity[i] - cluster.velocity[i]);
    misses += length(found.velocity[i] - expected.velocity[i]) > settings.gravity.accuracy * kick ? 1 : 0;
  }
  EXPECT_LE(misses, cluster.size() / 100);
}

TEST_P(BlockSteps, AnInterruptionWaitsForTheWholeStep) {
  Driver interrupted = start(cluster, settings);
  interrupted.advance({}, [](const StepReport&) { return false; });
  Driver counted = start(cluster, settings);
  counted.advance({.steps = interrupted.report().step});
  EXPECT_LE(counted.report().step, 2U);
  EXPECT_TRUE(interrupted.snapshot(WithForces::no).velocity == counted.snapshot(WithForces::no).velocity);
}

TEST_P(BlockSteps, RunningOutOfRoomInAnySubstepChangesNothing) {
  Driver ample = start(cluster, settings);
  std::vector<bool> rebuilds;
  for (StepState state{}; state.step == 0;) {
    state = take_substep(ample.backend());
    rebuilds.push_back(state.gate.is_rebuilding);
  }

  Driver driver = start(cluster, settings);
  for (const bool is_rebuilding : rebuilds) {
    // Only a new tree can lack nodes, and the CPU keeps no lists.
    driver.backend().make_room({Shortage::interaction_lists, 0});
    if (is_rebuilding) driver.backend().make_room({Shortage::tree_nodes, 2});
    shortages = 0;
    take_substep(driver.backend());
    EXPECT_EQ(shortages > 0, is_rebuilding || GetParam() != Engine::cpu);
  }
  EXPECT_TRUE(driver.snapshot(WithForces::no).velocity == ample.snapshot(WithForces::no).velocity);
}

TEST_P(BlockSteps, GasAmongStarsEvolvesAsWithSharedSteps) {
  const Particles cloud = stirred_cloud(sized(2000, 200));
  Settings fixed = softened(0.05);
  fixed.gas.viscosity_floor = fixed.gas.viscosity;  // the switch needs a step to react, whatever its length
  Driver blocks = start(cloud, with_levels(fixed, 3));
  blocks.advance({.steps = 1});
  Driver shared = start(cloud, fixed);
  const double heat = shared.report().thermal;
  shared.advance({.time = blocks.report().time});
  EXPECT_LT(blocks.report().updates, blocks.report().substeps * cloud.size());
  EXPECT_NEAR((blocks.report().thermal - heat) / (shared.report().thermal - heat), 1, 0.02);
}

}  // namespace
}  // namespace starling::tests
