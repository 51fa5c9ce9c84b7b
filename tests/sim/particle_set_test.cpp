// A count that changes: removing, spawning and converting particles, and passes whose targets are not gas.
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "primitives/executor/cpu_executor.hpp"
#include "sim/lanes/neighbour_loop.hpp"
#include "sim/run/transfer.hpp"
#include "tests/emulator/emulated_executor.hpp"
#include "tests/sim/engines.hpp"
#include "tests/sim/probes.hpp"
#include "tests/support/crews.hpp"

namespace starling::tests {
namespace {

using sim::WithForces;

class Population : public OnEngine {
 protected:
  static Probes probes() {
#if STARLING_HAS_CUDA
    if (GetParam() == Engine::gpu) return gpu_probes();
#endif
    return GetParam() == Engine::cpu ? probes_for<primitives::CpuExecutor>() : probes_for<EmulatedExecutor>();
  }

  static Driver churning(Driver driver, Churns when) {
    driver.extend(probes().churn(driver.backend(), when));
    return driver;
  }

  static Particles with_scrambled_ids(Particles particles) {
    for (std::uint64_t& id : particles.id) id = (std::uint64_t{1} << 60U) + id * 7919 % 100003;
    return particles;
  }

  const Particles cloud = stirred_cloud(sized(1500, 120));
};
ON_EVERY_ENGINE(Population);

/// `before` and `after` are one step apart. `parents` asked for children in the step before that.
void expect_fates_met(const Particles& before, const Particles& after, std::set<std::uint64_t>& parents,
                      std::uint64_t& next_id) {
  std::map<std::uint64_t, std::pair<ParticleType, double>> expected;
  std::vector<std::uint64_t> order = before.id;
  std::multiset<double> shed;
  for (std::size_t i = 0; i < before.size(); ++i) {
    const bool is_parent = parents.contains(before.id[i]);
    expected[before.id[i]] = {before.type[i], (is_parent ? 0.75 : 1) * before.mass[i]};
    if (!is_parent) continue;
    shed.insert(0.25 * before.mass[i]);
    order.push_back(next_id++);
  }
  std::erase_if(order, [&](std::uint64_t id) { return fate_of(id, before.step) == Fate::leaves; });
  ASSERT_EQ(after.id, order);

  parents.clear();
  for (std::size_t i = 0; i < after.size(); ++i) {
    const Fate fate = fate_of(after.id[i], before.step);
    if (fate == Fate::divides) parents.insert(after.id[i]);
    const bool is_child = !expected.contains(after.id[i]);
    const ParticleType type = is_child ? ParticleType::disc : expected[after.id[i]].first;
    ASSERT_EQ(after.type[i], fate == Fate::becomes_star ? ParticleType::star : type);
    ASSERT_TRUE(is_child ? shed.contains(after.mass[i]) : after.mass[i] == expected[after.id[i]].second);
    ASSERT_EQ(after.density[i] > 0, after.type[i] == ParticleType::gas);
  }
}

TEST_P(Population, EachParticleMeetsItsFateAndKeepsItsIdAndPlace) {
  for (const Particles& input : {cloud, with_scrambled_ids(cloud)}) {
    Driver driver = churning(start(input, softened(0.05)), Churns::each_step);
    std::set<std::uint64_t> parents;
    std::uint64_t next_id = std::ranges::max(input.id) + 1;
    for (int step = 0; step < 3; ++step) {
      const Particles before = driver.snapshot(WithForces::no);
      driver.advance({.steps = 1});
      expect_fates_met(before, driver.snapshot(WithForces::no), parents, next_id);
    }
    EXPECT_GT(driver.backend().particles().capacity, input.size());
  }
}

TEST_P(Population, ForcesAndSumsAreThoseOfTheParticlesThatRemain) {
  const Settings settings = softened(0.05);
  Driver driver = churning(start(cloud, settings), Churns::each_step);
  driver.advance({.steps = 2});
  driver.refresh_forces();
  const Particles found = driver.snapshot(WithForces::yes);
  EXPECT_EQ(population_of(driver.backend()).owned, found.size());

  Settings direct = settings;
  direct.gravity.method = sim::GravityMethod::direct;
  const Driver fresh = start(found, direct);
  const Particles expected = fresh.snapshot(WithForces::yes);
  std::size_t misses = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const double miss = length(found.acceleration[i] - expected.acceleration[i]);
    misses += miss > settings.gravity.accuracy * length(expected.acceleration[i]) ? 1 : 0;
    ASSERT_NEAR(found.density[i], expected.density[i], 1e-3 * expected.density[i]);
  }
  EXPECT_LE(misses, found.size() / 100);
  EXPECT_NEAR(driver.report().kinetic / fresh.report().kinetic, 1, 1e-12);
}

TEST_P(Population, NeitherSpareRoomNorResumingChangesABitWithBlockSteps) {
  Settings settings = softened(0.02);
  settings.time.levels = 3;
  const Particles input = with_scrambled_ids(stirred_cloud(sized(1000, 60)));
  Driver unbroken = churning(start(input, settings), Churns::each_substep);
  unbroken.advance({.steps = 2});
  EXPECT_GT(unbroken.report().substeps, 1U);

  Driver roomy = churning(start(input, settings), Churns::each_substep);
  roomy.backend().make_room({sim::detail::Shortage::particles, static_cast<Index>(30 * input.size())});
  roomy.advance({.steps = 1});
  Driver resumed = churning(resume_on(GetParam(), roomy.save(), settings), Churns::each_substep);
  resumed.advance({.steps = 1});
  expect_same_bits(resumed.snapshot(WithForces::yes), unbroken.snapshot(WithForces::yes));
  EXPECT_EQ(resumed.report().total_energy(), unbroken.report().total_energy());
}

TEST_P(Population, RanksNumberTheirChildrenAsOneWould) {
  Settings settings = softened(0.02);
  settings.time.levels = 3;
  const Particles input = stirred_cloud(sized(1000, 60));
  Driver one = churning(start(input, settings), Churns::each_substep);
  one.advance({.steps = 2});
  EXPECT_GT(one.numbered(), input.size());
  const Particles expected = one.snapshot(WithForces::yes);
  on_ranks(3, [&](const Communicator& ranks) {
    Driver first = churning(start(slice_of(input, ranks), settings), Churns::each_substep);
    first.advance({.steps = 1});
    Driver resumed = churning(resume_on(GetParam(), first.save(), settings), Churns::each_substep);
    resumed.advance({.steps = 1});
    expect_slice_of(expected, resumed.snapshot(WithForces::yes));
  });
}

TEST_P(Population, SwallowedGasLeavesTheArraysAndItsExactMassStays) {
  Particles input = cloud;
  add(input, {.type = ParticleType::sink});
  Settings settings = softened(0.02);
  Driver driver = start(input, settings);
  EXPECT_EQ(driver.backend().particles().exact_mass, nullptr);
  settings.sinks.radius = 0.1;
  driver.configure(settings);
  const std::size_t left = driver.snapshot(WithForces::no).size();
  driver.advance({.steps = 1});
  EXPECT_LT(left, input.size());
  EXPECT_EQ(population_of(driver.backend()).owned, left);

  const std::vector<double> masses = driver.snapshot(WithForces::no).mass;
  EXPECT_NEAR(std::accumulate(masses.begin(), masses.end(), 0.0),
              std::accumulate(input.mass.begin(), input.mass.end(), 0.0), 1e-13);
}

TEST_P(Population, StarsCanBeTheTargetsOfANeighbourPass) {
  constexpr double reach = 0.4;
  Driver driver = start(cloud, without_gravity());
  const auto found =
      probes().gas_around_stars(driver.backend(), static_cast<float>(reach / driver.units().length), {},
                                sim::detail::run_neighbour_pass<GasAroundStars>);
  const std::vector<Index> origin = download_array(driver.backend(), driver.backend().particles().origin);
  for (std::size_t slot = 0; slot < origin.size(); ++slot) {
    const Index target = origin[slot];
    double expected = 0;
    for (std::size_t j = 0; j < cloud.size() && cloud.type[target] == ParticleType::star; ++j) {
      const double q = length(cloud.position[j] - cloud.position[target]) / reach;
      if (cloud.type[j] == ParticleType::gas && q < 1)
        expected += cloud.mass[j] * std::pow(1 - q, 4) * (1 + 4 * q);
    }
    ASSERT_NEAR(driver.units().mass * found[slot], expected, 1e-6);
  }
}

TEST_P(Population, ANeighbourPassFindsPairsFarCloserThanALeafIsWide) {
  constexpr double reach = 1e-4;
  Dice dice(5);
  Particles pairs;
  for (int pair = 0; pair < 60; ++pair) {
    const Vector3d star = dice.point();
    const Vector3d direction = dice.point();
    add(pairs, {.position = star, .type = ParticleType::star});
    add(pairs, {.position = star + reach / 2 / length(direction) * direction, .type = ParticleType::gas});
  }
  Driver driver = start(pairs, without_gravity());
  const auto found =
      probes().gas_around_stars(driver.backend(), static_cast<float>(reach / driver.units().length), {},
                                sim::detail::run_neighbour_pass<GasAroundStars>);
  const std::vector<Index> origin = download_array(driver.backend(), driver.backend().particles().origin);
  // Offsets are rounded to about 1e-7, or a thousandth of the reach, and the kernel's slope is 1.25 there.
  for (std::size_t slot = 0; slot < origin.size(); ++slot)
    EXPECT_NEAR(driver.units().mass * found[slot],
                pairs.type[origin[slot]] == ParticleType::star ? 3.0 / 16 : 0, 5e-3);
}

}  // namespace
}  // namespace starling::tests
