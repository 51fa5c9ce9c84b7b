// Discs about stars: their balance and their viscosity.
#include <fmt/format.h>

#include "tests/sim/engines.hpp"
#include "tests/support/scratch.hpp"

namespace starling::tests {
namespace {

sim::Scene disc_with(std::vector<std::string> keys) {
  const Scratch scratch;
  keys.insert(keys.begin(), {"gas.sound_speed=0.1", "gas.sound_speed_slope=0.5"});
  return sim::load_scene(scratch.write("disc.toml", "generate = {model = \"gas-disc\", count = 20000}\n"),
                         keys);
}

using GasDiscs = OnEngine;
ON_REAL_ENGINES(GasDiscs);

TEST(GasDiscModel, ItHasTheMassesRadiiAndSlopeAskedFor) {
  for (const double slope : {0.0, 1.5, 2.0}) {
    const Particles disc =
        disc_with({fmt::format("generate.slope={}", slope), "generate.gas_mass=0.02",
                   "generate.inner_radius=1", "generate.outer_radius=4", "generate.stars=[2, 1]",
                   "generate.separation=0.3", "generate.planets=[1e-3, 0]", "generate.orbits=[2, 3]"})
            .particles;
    double inside = 0;
    for (std::size_t i = 0; i < 20'000; ++i)
      inside += std::hypot(disc.position[i].x, disc.position[i].y) < 2 ? disc.mass[i] : 0;
    EXPECT_NEAR(inside / 0.02, 1 / (1 + std::pow(2, 2 - slope)), 1e-3);
    EXPECT_EQ(std::vector(disc.mass.end() - 4, disc.mass.end()), (std::vector<double>{2, 1, 1e-3, 0}));
    EXPECT_NEAR(length(disc.position[20'001] - disc.position[20'000]), 0.3, 1e-12);
    EXPECT_NEAR(length(disc.velocity[20'001] - disc.velocity[20'000]), std::sqrt(3 / 0.3), 1e-12);
    EXPECT_NEAR(length(disc.position.back()), 3, 1e-3);
  }
  EXPECT_TRUE(is_refused([] { disc_with({"generate.planets=1e-3"}); }, {"generate.orbits"}));
  EXPECT_TRUE(is_refused([] { disc_with({"generate.stars=[1, 1]"}); }, {"generate.separation"}));
  EXPECT_TRUE(is_refused([] { disc_with({"generate.inner_radius=3"}); }, {"generate.outer_radius"}));
  EXPECT_TRUE(is_refused([] { disc_with({"gas.sound_speed=0"}); }, {"gas.sound_speed"}));
}

// The disc's own pull is a tenth of the star's here. What is left must be below the pressure's part, (H /
// R)².
TEST_P(GasDiscs, AHeavyOneAboutAPairTurnsAsFastAsGravityAsks) {
  const sim::Scene scene = disc_with({"gas.eos=isothermal", "generate.gas_mass=0.2",
                                      "generate.stars=[0.5, 0.5]", "generate.separation=0.2"});
  const Particles now = start(scene.particles, scene.settings).snapshot(sim::WithForces::yes);
  double excess = 0;
  double count = 0;
  for (std::size_t i = 0; i < 20'000; ++i) {
    const sim::Vector3d across{now.position[i].x, now.position[i].y, 0};
    if (length(across) < 0.8 || length(across) > 2) continue;
    // The pressure's gradient at one height holds up 2 c² on average.
    excess += (dot(now.velocity[i], now.velocity[i]) + 2 * 0.01 / length(across)) /
                  -dot(across, now.acceleration[i]) -
              1;
    ++count;
  }
  EXPECT_NEAR(excess / count, 0, 0.01);
}

// Keplerian shear dissipates 9/4 nu Omega² in a unit of mass (Lynden-Bell & Pringle 1974, MNRAS 168, 603).
TEST_P(GasDiscs, AlphaDissipatesAsShakuraAndSunyaevHaveIt) {
  constexpr double alpha = 0.1;
  constexpr double time = 1e-3;
  const auto heated = [&](double own) {
    const sim::Scene scene =
        disc_with({"generate.count=60000", "generate.inner_radius=0.7", "generate.outer_radius=1.4",
                   "gas.viscosity=0", "gas.conduction=0", fmt::format("gas.disc_alpha={}", own)});
    Driver driver = start(scene.particles, scene.settings);
    const double spin = driver.report().angular_momentum.z;
    driver.advance({.time = time});
    EXPECT_NEAR(driver.report().angular_momentum.z / spin, 1, 1e-5);
    return driver.snapshot(sim::WithForces::no);
  };
  const Particles plain = heated(0);
  const Particles viscous = heated(alpha);
  double found = 0;
  double wanted = 0;
  for (std::size_t i = 0; i < 60'000; ++i) {
    const double radius = length(plain.position[i]);
    if (radius < 0.9 || radius > 1.2) continue;
    found += viscous.internal_energy[i] - plain.internal_energy[i];
    wanted +=
        time * 9 / 4 * alpha * plain.extra.at("pressure")[i] / plain.density[i] * std::pow(radius, -1.5);
  }
  EXPECT_NEAR(found / wanted, 1, 0.05);
  RecordProperty("worst", std::to_string(found / wanted));
}

// A star that crosses a cloud at Mach 200 heats it, and so raises its viscosity, a thousandfold.
TEST_P(GasDiscs, AStrongShockDoesNotOutrunTheViscousStep) {
  const sim::Scene scene = sim::load_scene(
      "tidal-disruption",
      {"generate.count=512", "generate.settle=0", "component.cloud.model=evrard", "component.cloud.count=200",
       "component.cloud.radius=0.58", "component.cloud.position=-299.42,-399.42,0.59", "gas.disc_alpha=0.3",
       "time.levels=1"});
  Driver driver = start(scene.particles, scene.settings);
  const sim::StepReport first = driver.report();
  driver.advance({.steps = 12});
  EXPECT_GT(driver.report().thermal, 30 * first.thermal);
  EXPECT_NEAR(driver.report().total_energy() / first.total_energy(), 1, 0.01);
}

}  // namespace
}  // namespace starling::tests
