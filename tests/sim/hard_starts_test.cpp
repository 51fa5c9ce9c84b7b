// Initial conditions that have tripped other codes.
#include <algorithm>

#include "tests/sim/engines.hpp"
#include "tests/support/scratch.hpp"

namespace starling::tests {
namespace {

class HardStart : public OnEngine {
 protected:
  static Particles after(double time, const Particles& particles, const Settings& settings) {
    Driver driver = start(particles, settings);
    driver.advance({.time = time});
    return driver.snapshot(sim::WithForces::no);
  }
};
ON_REAL_ENGINES(HardStart);

TEST_P(HardStart, AClusterAMillionRadiiAwayEvolvesAsAtTheOrigin) {
  const Vector3d shift{1e6, -1e6, 1e6};
  const Particles here = generated("plummer", 2000);
  Particles there = here;
  for (Vector3d& position : there.position) position += shift;
  const Particles expected = after(1, here, softened(0.05));
  const Particles found = after(1, there, softened(0.05));
  for (std::size_t i = 0; i < found.size(); ++i)
    ASSERT_LT(length(found.position[i] - shift - expected.position[i]), 1e-3);
}

TEST_P(HardStart, FarEjectaKeepTheirNeighboursAndLeaveThePlanetAlone) {
  const Particles planet = generated("evrard", 2000);
  Particles all = planet;
  Dice dice(2);
  for (int i = 0; i < 3; ++i)
    add(all, {.position = 1e5 * dice.point(), .mass = planet.mass[0], .type = ParticleType::gas});
  const Driver driver = start(all, softened(0.01));
  const Particles found = driver.snapshot(sim::WithForces::no);
  const Particles alone = after(0, planet, softened(0.01));
  ASSERT_EQ(found.size(), all.size());
  EXPECT_EQ(driver.report().lacking_neighbours, 0U);
  EXPECT_EQ(driver.report().largest_smoothing_length, std::ranges::max(found.smoothing_length));
  EXPECT_GT(found.smoothing_length.back(), 1e4);
  for (std::size_t i = 0; i < alone.size(); ++i) ASSERT_NEAR(found.density[i] / alone.density[i], 1, 0.01);
}

TEST_P(HardStart, TwoColdSpheresThatTouchCollideAlikeWhateverTheLongestStep) {
  const Particles sphere = generated("evrard", 500);
  Particles pair;
  for (const double side : {-1.0, 1.0}) {
    for (const Vector3d& position : sphere.position) {
      add(pair, {.position = position + Vector3d{side, 0, 0},
                 .velocity = {-side, 0, 0},
                 .mass = 1e-3,
                 .type = ParticleType::gas,
                 .energy = 1e-6});
    }
  }
  const auto heat_with = [&](double longest) {
    Settings settings = without_gravity();
    settings.time = {.max_step = longest, .levels = 20};
    Driver driver = start(pair, settings);
    driver.advance({.time = 1});
    return driver.report().thermal;
  };
  const double careful = heat_with(0.005);
  EXPECT_GT(careful, 0.1);
  EXPECT_NEAR(heat_with(1e6) / careful, 1, 0.02);
}

TEST_P(HardStart, GasTwinsWithNoSofteningAreTheOnesNamed) {
  Particles particles = generated("evrard", 280);
  const std::size_t count = particles.size();
  for (int twin = 0; twin < 2; ++twin)
    add(particles,
        {.position = {0.3, 0.2, 0.1}, .mass = particles.mass[0], .type = ParticleType::gas, .energy = 0.05});
  EXPECT_TRUE(is_refused([&] { start(particles, softened(0)); },
                         {"particles " + std::to_string(count + 1) + " and " + std::to_string(count + 2)}));
}

TEST(DirectSumOnGpu, InSeveralRoundsAgreesWithTheTree) {
  SKIP_WITHOUT_GPU();
  // Enough for three rounds of pairs, and two of waves.
  Settings tree = softened(0.01);
  tree.gravity.accuracy = 1e-4;
  for (const bool is_periodic : {false, true}) {
    tree.box = {.size = {2, 2, 2}, .periodic = {is_periodic, is_periodic, is_periodic}};
    Settings direct = tree;
    direct.gravity.method = sim::GravityMethod::direct;
    const Particles particles = generated("uniform", 70'000);
    const Particles exact = start_on(Engine::gpu, particles, direct).snapshot(sim::WithForces::yes);
    Driver driver = start_on(Engine::gpu, particles, tree);
    const Particles found = driver.snapshot(sim::WithForces::yes);
    std::size_t beyond = 0;
    for (std::size_t i = 0; i < found.size(); ++i)
      beyond += length(found.acceleration[i] - exact.acceleration[i]) > 1e-4 * length(exact.acceleration[i])
                    ? 1
                    : 0;
    EXPECT_LT(beyond, found.size() / 100);
    EXPECT_LT(force_error(driver, 70'000).p99, 1e-4);
  }
}

}  // namespace
}  // namespace starling::tests
