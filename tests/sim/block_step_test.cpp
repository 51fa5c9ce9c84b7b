// Block time steps: the timeline, orbits of very different periods, and that nothing but the cost changes.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <stdexcept>

#include "primitives/memory/readback.hpp"
#include "sim/gravity/pairs/pair_force.hpp"
#include "sim/particles/types.hpp"
#include "sim/scene/scene.hpp"
#include "tests/sim/engines.hpp"
#include "tests/sim/planets.hpp"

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

template <class T>
std::vector<T> downloaded(Backend& backend, const T* array) {
  std::vector<T> values(backend.particles().capacity);
  backend.memory().download(values.data(), array, sizeof(T) * values.size());
  return values;
}

/// The relative errors of the forces that a substep has just found. After a sparse one most positions lag.
std::vector<double> errors_of_active_particles(Backend& backend, const StepState& state, double softening) {
  const sim::detail::ParticleArrays& particles = backend.particles();
  const auto level = downloaded(backend, particles.level);
  const auto found = downloaded(backend, particles.gravity);
  const auto mass = downloaded(backend, particles.mass);
  const auto velocity = downloaded(backend, particles.velocity);
  auto position = downloaded(backend, particles.position);
  const Timeline& clock = state.clock;
  for (Index i = 0; i < particles.capacity && !clock.is_between_steps(); ++i) {
    const std::uint64_t started = clock.tick - clock.tick % (Timeline::all_ticks >> level[i]);
    position[i] += clock.duration({std::max(started, clock.all_drifted_to), clock.tick}) * velocity[i];
  }
  std::vector<double> errors;
  for (Index i = 0; i < particles.capacity; ++i) {
    if (level[i] < state.gate.first_active_level) continue;
    sim::detail::GravityField<double> exact{};
    for (Index j = 0; j < particles.capacity; ++j) {
      const Vector3d apart = position[j] - position[i];
      if (j != i) add_softened(exact, apart, dot(apart, apart), double{mass[j]}, 1 / (2.8 * softening));
    }
    errors.push_back(length(sim::vector_cast<double>(found[i].acceleration) - exact.acceleration) /
                     length(exact.acceleration));
  }
  return errors;
}

/// A binary in a cluster, whose other stars cross several leaves in one of their own steps.
Particles cluster_with_binary(std::size_t count, double separation) {
  Particles particles = generated("plummer", count);
  const double speed = std::sqrt(particles.mass[0] / (2 * separation));
  for (const std::size_t i : {0, 1}) {
    const double side = i == 0 ? -1 : 1;
    particles.type[i] = ParticleType::star;
    particles.position[i] = {0.3 + side * separation / 2, 0, 0};
    particles.velocity[i] = {0, side * speed, 0};
  }
  return particles;
}

Settings with_point_stars(std::uint64_t levels) {
  Settings settings = with_levels(softened(0.05), levels);
  settings.gravity.softening[sim::index_of(ParticleType::star)] = 0;
  return settings;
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
        ASSERT_LE(timeline.duration(timeline.new_step(level[i])), wanted[i]);
        reached[i] += timeline.duration(timeline.new_step(level[i]));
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
      backend.give_command({kind, sim::infinity, 1});
      backend.queue_step();
      const StepState state = primitives::Readback(backend.memory(), backend.state()).wait();
      if (state.gate.shortage == Shortage::none) return state;
      ++shortages;
      backend.make_room(state.gate);
    }
  }

  /// Takes a step in which all that can coast does, and one in which nothing does. Only the rounding of
  /// single precision may differ, so self-gravity must be weak.
  void expect_coasting_to_change_nothing(const Particles& particles, const Settings& chosen) {
    Driver lagging = start_coasting_on(GetParam(), particles, chosen, 1);
    Driver moving = start_coasting_on(GetParam(), particles, chosen, 0);
    std::size_t sparse = 0;
    StepState state{};
    while (state.step == 0) {
      state = take_substep(lagging.backend());
      sparse += state.gate.is_sparse ? 1 : 0;
    }
    moving.advance({.steps = 1});
    ASSERT_EQ(state.work.updates, moving.report().updates);
    EXPECT_GE(sparse, 2U);

    const auto expect_same = [&](auto field) {
      const auto found = downloaded(lagging.backend(), lagging.backend().particles().*field);
      const auto expected = downloaded(moving.backend(), moving.backend().particles().*field);
      for (Index i = 0; i < state.population.owned; ++i)
        ASSERT_NEAR(found[i], expected[i], 1e-4 * expected[i]) << i;
    };
    expect_same(&sim::detail::ParticleArrays::density);
    expect_same(&sim::detail::ParticleArrays::internal_energy);
    expect_same(&sim::detail::ParticleArrays::mass);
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
  Settings kepler = with_levels({}, 13);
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
    const std::vector<double> more =
        errors_of_active_particles(driver.backend(), state, 2e-3 / driver.units().length);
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

TEST_P(BlockSteps, NodesThatCoastStillGiveTheAccuracyAskedFor) {
  // One fast star takes short steps through a cluster that collapses, shears and flies past, all asleep.
  Particles particles = generated("plummer", sized(20000, 700));
  for (std::size_t i = 0; i < particles.size(); ++i) {
    const Vector3d& place = particles.position[i];
    particles.velocity[i] += Vector3d{50 + place.y, 0, 0} - 0.5 * place;
  }
  particles.position[0] = {-2, 0.1, 0};
  particles.velocity[0] = {150, 0, 0};
  Driver driver = start(particles, with_levels(softened(0.02), sized(10, 5)));
  std::size_t sparse = 0;
  for (StepState state{}; state.step == 0 && state.work.substeps < 31;) {
    state = take_substep(driver.backend());
    if (!state.gate.is_sparse) continue;
    ++sparse;
    for (const double error :
         errors_of_active_particles(driver.backend(), state, 0.02 / driver.units().length))
      EXPECT_LE(error, Settings{}.gravity.accuracy) << state.work.substeps;
  }
  EXPECT_GE(sparse, sized(15, 4));
}

TEST_P(BlockSteps, SparseSubstepsFollowTheDirectSumAndSurviveAShortage) {
  const Particles particles = cluster_with_binary(sized(3000, 300), 0.01);
  const Settings points = with_point_stars(sized(8, 5));
  Settings direct = points;
  direct.gravity.method = sim::GravityMethod::direct;
  Driver exact = start(particles, direct);
  Driver ample = start(particles, points);
  for (Driver* driver : {&exact, &ample}) driver->advance({.steps = 1});
  const Particles expected = exact.snapshot(WithForces::no);
  const Particles found = ample.snapshot(WithForces::no);
  ASSERT_EQ(found.time, expected.time);
  for (std::size_t i = 0; i < found.size(); ++i)
    ASSERT_LE(length(found.position[i] - expected.position[i]), 1e-3 * found.time * found.time) << i;

  Driver cramped = start(particles, points);
  std::size_t sparse = 0;
  StepState state{};
  while (state.step == 0) {
    cramped.backend().make_room({Shortage::interaction_lists, 0});
    state = take_substep(cramped.backend());
    sparse += state.gate.is_sparse ? 1 : 0;
  }
  EXPECT_GT(sparse, state.work.substeps / 2);
  EXPECT_TRUE(downloaded(cramped.backend(), cramped.backend().particles().velocity) ==
              downloaded(ample.backend(), ample.backend().particles().velocity));
}

TEST_P(BlockSteps, GasThatLagsIsSeenWokenAndSwallowedAsIfAllHadMoved) {
  // A blast starts in gas that shears, swells and flies past.
  Particles particles = generated("evrard", sized(6000, 800));
  const Vector3d blast{0.5, 0, 0};
  std::size_t hot = 0;
  for (std::size_t i = 0; i < particles.size(); ++i) {
    const Vector3d& place = particles.position[i];
    particles.velocity[i] = Vector3d{5 + place.y, 0, 0} + 0.5 * place;
    if (length(place - blast) < length(particles.position[hot] - blast)) hot = i;
  }
  particles.internal_energy[hot] = 300;
  Settings weightless = with_levels(softened(0.05), sized(7, 4));
  weightless.gravity.constant = 1e-9;
  expect_coasting_to_change_nothing(particles, weightless);

  add(particles,
      {.position = {0.4, 0.1, 0}, .velocity = {5, -3, 0}, .mass = 0.01, .type = ParticleType::sink});
  weightless.sinks.radius = 0.2;
  expect_coasting_to_change_nothing(particles, weightless);
}

TEST_P(BlockSteps, RockThatLagsHasItsOwnPressure) {
  sim::Scene scene = touching_planets(sized(4000, 700));
  scene.settings.gravity.method = sim::GravityMethod::none;
  scene.particles.internal_energy.back() *= 3000;
  expect_coasting_to_change_nothing(scene.particles, with_levels(scene.settings, 4));
}

TEST_P(BlockSteps, GasThatLagsIsSeenAcrossAPeriodicEdge) {
  sim::Scene scene = sim::load_scene("sedov", {"generate.count=" + std::to_string(sized(8000, 1728))});
  Dice dice(1);  // or rounding would decide the ties in the lattice
  for (std::size_t i = 0; i < scene.particles.size(); ++i) {
    scene.particles.position[i] += Vector3d{0.45, 0.45, 0} + 0.005 * dice.point();
    scene.particles.velocity[i] = Vector3d{3, 0, 0} + 0.005 * dice.point();
  }
  expect_coasting_to_change_nothing(scene.particles, with_levels(scene.settings, sized(7, 4)));
}

TEST_P(LongBlockSteps, AStepOfAnyDepthPausesAndResumesWithTheSameBits) {
  for (const auto& [particles, deep] : {std::pair{cluster_with_binary(1000, 1e-3), with_point_stars(11)},
                                        std::pair{stirred_cloud(1000), with_levels(softened(0.01), 5)}}) {
    Driver unbroken = start(particles, deep);
    sim::detail::SavedState saved = unbroken.save();
    unbroken.advance({.steps = 1});
    for (int pauses = 0;; ++pauses) {
      Driver resumed = resume_on(GetParam(), saved, deep);
      int substeps = 0;
      resumed.advance({.steps = 1}, {}, [&](double /*time*/) { return ++substeps < 0; });
      ASSERT_LE(substeps, 256 + 3);
      saved = resumed.save();
      if (resumed.paused_at()) continue;
      EXPECT_GE(pauses, 3);
      expect_same_bits(resumed.snapshot(WithForces::yes), unbroken.snapshot(WithForces::yes));
      EXPECT_EQ(resumed.report().substeps, unbroken.report().substeps);
      EXPECT_EQ(resumed.report().limit.particle, unbroken.report().limit.particle);
      break;
    }
  }
}

TEST_P(LongBlockSteps, APausedStepCanBeCutShort) {
  const Particles particles = cluster_with_binary(1000, 1e-3);
  Driver driver = start(particles, with_point_stars(24));
  const double energy = driver.report().total_energy();
  driver.advance({}, {}, [](double time) { return time < 0.01; });
  const double paused_at = driver.paused_at().value_or(0);
  EXPECT_GE(paused_at, 0.01);
  EXPECT_THROW(std::ignore = driver.snapshot(WithForces::no), std::logic_error);
  driver.end_paused_step();
  EXPECT_EQ(driver.report().step, 1U);
  EXPECT_NEAR(driver.report().time, paused_at, 1e-4);
  EXPECT_NEAR(driver.report().total_energy() / energy, 1, 1e-3);

  Driver whole = start(particles, with_point_stars(24));
  whole.advance({.time = driver.report().time});
  const Particles found = driver.snapshot(WithForces::no);
  const Particles expected = whole.snapshot(WithForces::no);
  // A cut step of length T misses half of T times the change in its force so far. A neighbour within the
  // softening changes that at up to G m v / softening³, and sqrt(2 accuracy softening / a) makes T about
  // 0.06.
  constexpr double jerk = 1e-3 * 1.5 / (0.05 * 0.05 * 0.05);
  for (std::size_t i = 2; i < found.size(); ++i)
    ASSERT_LE(length(found.velocity[i] - expected.velocity[i]), jerk * paused_at * 0.06 / 2);
}

TEST_P(LongBlockSteps, AutomaticLevelsGoDeepOnlyWhereThatPays) {
  const std::size_t count = GetParam() == Engine::gpu ? 300'000 : 3000;
  Driver deep = start(cluster_with_binary(count, 2e-3 / std::cbrt(static_cast<double>(count) / 3000)),
                      with_point_stars(sim::automatic_levels));
  deep.advance({.steps = 1});
  EXPECT_GE(deep.report().substeps, 8U);
  EXPECT_LE(deep.report().time_step, 2 * 32 * deep.report().limit.step);
  EXPECT_LT(deep.report().updates, 2 * count + 4 * deep.report().substeps);

  // In a uniform sphere most particles want much the same step.
  const Particles even = generated("uniform", 3000);
  Driver automatic = start(even, with_levels(softened(0.1), sim::automatic_levels));
  Driver shared = start(even, softened(0.1));
  for (Driver* driver : {&automatic, &shared}) driver->advance({.steps = 3});
  expect_same_bits(automatic.snapshot(WithForces::no), shared.snapshot(WithForces::no));
}

TEST(AutomaticLevels, AreNotTakenJustToLengthenTheStepsOfACoarseHalo) {
  const sim::Scene galaxy = sim::load_scene("disc-galaxy", {"generate.count=1e4", "time.levels=auto"});
  sim::Simulation simulation(galaxy.particles, galaxy.settings, sim::Device::cpu);
  simulation.advance({.time = 0.2, .steps = 1});
  EXPECT_EQ(simulation.report().substeps, 1U);
}

TEST(AutomaticLevels, AreTakenForALightPairHoweverSmallItsSoftening) {
  Settings settings = with_point_stars(sim::automatic_levels);
  settings.gravity.softening[sim::index_of(ParticleType::star)] = 1e-8;
  sim::Simulation simulation(cluster_with_binary(3000, 2e-3), settings, sim::Device::cpu);
  simulation.advance({.steps = 1});
  EXPECT_GE(simulation.report().substeps, 8U);
}

}  // namespace
}  // namespace starling::tests
