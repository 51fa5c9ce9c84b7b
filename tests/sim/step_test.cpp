// Stepping: the clock, repeatability, running out of room, and agreement between back ends.
#include <omp.h>

#include <cmath>
#include <numbers>
#include <stdexcept>

#include "sim/lanes/lane_loops.hpp"
#include "tests/emulator/emulated_executor.hpp"
#include "tests/sim/engines.hpp"

namespace starling::tests {
namespace {

using sim::StepReport;
using sim::WithForces;

Particles after_steps(Driver driver, std::uint64_t steps) {
  driver.advance({.steps = steps});
  EXPECT_EQ(driver.report().step, steps);
  return driver.snapshot(WithForces::yes);
}

void expect_close(const Particles& a, const Particles& b) {
  EXPECT_NEAR(a.time / b.time, 1, 1e-3);
  for (std::size_t i = 0; i < a.size(); ++i) {
    ASSERT_LE(length(a.acceleration[i] - b.acceleration[i]), 1e-3 * length(b.acceleration[i]));
    ASSERT_LE(length(a.velocity[i] - b.velocity[i]), 1e-3);
    ASSERT_NEAR(a.density[i], b.density[i], 1e-3 * b.density[i]);
  }
}

class Step : public OnEngine {
 protected:
  const Particles cloud = stirred_cloud(sized(5000, 500));
  const Settings settings = softened(0.01);
};
ON_EVERY_ENGINE(Step);

TEST_P(Step, FirstSnapshotIsTheInputExactly) {
  Particles particles = cloud;
  particles.time = 0.3;
  const Particles result = start(particles, settings).snapshot(WithForces::no);
  EXPECT_EQ(result.time, 0.3);
  EXPECT_TRUE(result.id == particles.id && result.type == particles.type && result.mass == particles.mass);
  EXPECT_TRUE(result.position == particles.position && result.velocity == particles.velocity);
  EXPECT_EQ(result.internal_energy[0], particles.internal_energy[0]);
}

TEST_P(Step, StopsExactlyAtItsLimitAndReportsEachStepOnce) {
  Settings limited = softened(0.1);
  limited.time.max_step = 1e-4;
  Driver driver = start(stirred_cloud(100), limited);
  std::uint64_t heard = 0;
  const auto listener = [&](const StepReport& report) {
    EXPECT_EQ(report.step, ++heard);
    EXPECT_NEAR(report.time_step, 1e-4, 1e-12);
    return true;
  };
  driver.advance({.time = 7e-4}, listener);
  EXPECT_EQ(driver.report().time, 7e-4);
  driver.advance({.time = 7e-4}, listener);
  EXPECT_EQ(heard, 7U);
  driver.advance({.time = 1, .steps = 2}, listener);
  EXPECT_EQ(heard, 9U);
}

TEST_P(Step, InterruptionsDoNotChangeTheResult) {
  Driver driver = start(cloud, settings);
  driver.advance({}, [](const StepReport&) { return false; });
  EXPECT_THROW(driver.advance({}, [](const StepReport&) -> bool { throw std::domain_error("disk full"); }),
               std::domain_error);
  expect_same_bits(driver.snapshot(WithForces::yes),
                   after_steps(start(cloud, settings), driver.report().step));
}

TEST_P(Step, TinyCapacitiesGiveTheSameBitsAsAmpleOnes) {
  expect_same_bits(after_steps(start_on(GetParam(), cloud, settings, {1, 1}), 2),
                   after_steps(start(cloud, settings), 2));
}

TEST_P(Step, RunningOutOfRoomInMidRunChangesNothing) {
  const Particles expected = after_steps(start(cloud, settings), 4);
  for (const auto shortage : {sim::detail::Shortage::tree_nodes, sim::detail::Shortage::interaction_lists}) {
    Driver driver = start(cloud, settings);
    driver.advance({.steps = 1});
    driver.backend().make_room({shortage, 2});  // which leaves far too little
    driver.advance({.steps = 3});
    expect_same_bits(driver.snapshot(WithForces::yes), expected);
  }
}

TEST_P(Step, FineKeysChangeNothingWhereNoneAreCrowded) {
  Driver driver = start(cloud, settings);
  driver.backend().make_room({sim::detail::Shortage::fine_keys, 0});
  expect_same_bits(after_steps(std::move(driver), 2), after_steps(start(cloud, settings), 2));
}

TEST_P(Step, AgreesWithTheCpu) {
  if (GetParam() == Engine::cpu) {
    const Particles best = after_steps(start(cloud, settings), 2);
    for (const sim::detail::LaneLoops* loops : sim::detail::supported_lane_loops()) {
      sim::detail::use_lane_loops(*loops);
      expect_close(after_steps(start(cloud, settings), 2), best);
    }
  } else {
    expect_close(after_steps(start(cloud, settings), 2),
                 after_steps(start_on(Engine::cpu, cloud, settings), 2));
  }
}

TEST_P(Step, NewSettingsTakeEffectAtOnce) {
  Driver driver = start(cloud, without_gravity());
  EXPECT_EQ(driver.report().potential, 0);
  driver.configure(settings);
  EXPECT_EQ(driver.report().potential, start(cloud, settings).report().potential);
  driver.configure(softened(0.3));
  EXPECT_NEAR(driver.report().potential / start(cloud, softened(0.3)).report().potential, 1, 1e-4);
  EXPECT_EQ(driver.report().step, 0U);
}

TEST_P(Step, KeplerOrbitConvergesAtSecondOrder) {
  Particles pair;  // eccentricity 0.3, period 2 pi
  add(pair, {});
  add(pair, {.position = {1.3, 0, 0}, .velocity = {0, std::sqrt(0.7 / 1.3), 0}, .mass = 0});
  const auto miss = [&](int steps) {
    Settings fixed;
    fixed.time = {.accuracy = 1e3, .max_step = 2 * std::numbers::pi / steps};
    Driver driver = start(pair, fixed);
    driver.advance({.time = 2 * std::numbers::pi});
    return length(driver.snapshot(WithForces::no).position[1] - pair.position[1]);
  };
  EXPECT_NEAR(std::log2(miss(40) / miss(80)), 2, 0.1);
}

TEST_P(Step, UnsoftenedHeadOnCollisionStopsWithAMessage) {
  if (GetParam() == Engine::emulated) GTEST_SKIP() << "too many steps to emulate";
  Particles pair;
  add(pair, {});
  add(pair, {.position = {1, 0, 0}});
  Driver driver = start(pair, Settings{});
  EXPECT_THROW(driver.advance({.time = 10}), std::runtime_error);
  EXPECT_NEAR(driver.report().time, std::numbers::pi / 4, 1e-2);
}

TEST(StepQueue, NeitherAllocatesNorWaits) {
  Driver driver = start_on(Engine::emulated, stirred_cloud(500), softened(0.01));
  auto& executor = dynamic_cast<EmulatedExecutor&>(driver.backend().memory());
  executor.allocations = executor.waits = 0;
  driver.advance({.steps = 3});
  EXPECT_EQ(executor.allocations, 0U);
  EXPECT_EQ(executor.waits, 0U);
}

TEST(CpuThreads, DoNotChangeTheBits) {
  const int usual = omp_get_max_threads();
  const auto with_threads = [](int threads) {
    omp_set_num_threads(threads);
    return after_steps(start_on(Engine::cpu, stirred_cloud(20000), softened(0.01)), 2);
  };
  expect_same_bits(with_threads(1), with_threads(3));
  omp_set_num_threads(usual);
}

TEST(Simulation, RefusesParticlesThatItCannotRun) {
  const auto spoiled = [](auto spoil) {
    Particles particles = stirred_cloud(10);
    spoil(particles);
    return sim::Simulation(particles, Settings{}, sim::Device::cpu);
  };
  EXPECT_THROW(spoiled([](Particles& p) { p.position[3].y = std::nan(""); }), std::runtime_error);
  EXPECT_THROW(spoiled([](Particles& p) { p.mass[4] = -1; }), std::runtime_error);
  EXPECT_THROW(spoiled([](Particles& p) { p.mass[0] = 0; }), std::runtime_error);
  EXPECT_THROW(spoiled([](Particles& p) { p.internal_energy.clear(); }), std::runtime_error);
  EXPECT_THROW(spoiled([](Particles& p) { p.velocity.pop_back(); }), std::runtime_error);
}

}  // namespace
}  // namespace starling::tests
