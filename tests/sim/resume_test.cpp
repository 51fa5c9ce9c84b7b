// A saved state holds all that the next step needs.
#include <algorithm>

#include "sim/particles/unpack.hpp"
#include "tests/sim/interstellar.hpp"
#include "tests/sim/planets.hpp"

namespace starling::tests {
namespace {

/// The emulator's new memory has every bit set.
void expect_all_written(const sim::detail::SavedState& saved) {
  for (const auto& [name, array] : saved.arrays)
    EXPECT_TRUE(std::ranges::search_n(array.bytes, 8, std::byte{0xff}).empty()) << name;
}

class Resume : public OnEngine {
 protected:
  /// One run is saved and made anew after every step, and the other is left alone.
  static Particles expect_seamless(const Particles& particles, const Settings& settings, int steps = 3) {
    Driver unbroken = start(particles, settings);
    sim::detail::SavedState saved = unbroken.save();
    expect_all_written(saved);
    for (int step = 0; step < steps; ++step) {
      Driver resumed = resume_on(GetParam(), saved, settings);
      EXPECT_EQ(resumed.report().total_energy(), unbroken.report().total_energy());
      resumed.advance({.steps = 1});
      unbroken.advance({.steps = 1});
      expect_same_bits(resumed.snapshot(sim::WithForces::yes), unbroken.snapshot(sim::WithForces::yes));
      EXPECT_EQ(resumed.report().substeps, unbroken.report().substeps);
      saved = resumed.save();
    }
    return unpack_particles(saved);
  }
};
ON_EVERY_ENGINE(Resume);

TEST_P(Resume, StarsAndGasGoOnWithTheSameBits) {
  expect_seamless(generated("plummer", sized(3000, 300)), softened(0.01));
  expect_seamless(stirred_cloud(sized(2000, 150)), softened(0.01));
}

TEST_P(Resume, SoDoBlockStepsInAnExternalField) {
  Settings settings = softened(0.01);
  settings.time.levels = 3;
  settings.gravity.adaptive = true;
  settings.external.hernquist = {2, 0.5};
  expect_seamless(stirred_cloud(sized(2000, 100)), settings, 2);
}

TEST_P(Resume, SoDoesAPeriodicBox) {
  Settings settings = softened(0.01);
  settings.box = {{1, 1, 1}, {true, true, true}};
  expect_seamless(stirred_cloud(sized(500, 60)), settings, 2);
}

TEST_P(Resume, SoDoSinksThatSwallow) {
  Particles cloud = stirred_cloud(sized(1500, 150));
  add(cloud, {.type = ParticleType::sink});
  Settings settings = softened(0.02);
  settings.sinks.radius = 0.1;
  EXPECT_LT(expect_seamless(cloud, settings).size(), cloud.size());
}

TEST_P(Resume, SoDoCoolingStarsAndTheMatrixScheme) {
  const sim::Scene scene = hasty_galaxy(sized(1500, 120), {"gas.scheme=matrix", "gas.kernel=cubic"});
  const Particles last = expect_seamless(scene.particles, scene.settings, static_cast<int>(sized(4, 2)));
  EXPECT_TRUE(GetParam() == Engine::emulated || std::ranges::max(last.extra.at("metallicity")) > 0.0131);
}

TEST_P(Resume, SoDoMaterialsAndAViscousDisc) {
  const sim::Scene planets =
      touching_planets(sized(1500, 260), {"gas.correct_interfaces=true", "time.levels=2"});
  expect_seamless(planets.particles, planets.settings, 2);
  const sim::Scene disc = sim::load_scene("planet-disc", {fmt::format("generate.count={}", sized(1500, 150)),
                                                          "gas.disc_alpha=0.05", "time.levels=2"});
  expect_seamless(disc.particles, disc.settings, 2);
}

TEST_P(Resume, SoDoesASystemThatNeedsFineKeys) {
  Particles particles = generated("plummer", sized(3000, 300));
  particles.position[0] = {1e9, 0, 0};
  expect_seamless(particles, softened(0.01));
}

TEST_P(Resume, ItsStateSuitsTheCpuAndTheOtherWayRound) {
  const Settings settings = softened(0.02);
  Driver unbroken = start(stirred_cloud(sized(2000, 150)), settings);
  Driver on_cpu = resume_on(Engine::cpu, unbroken.save(), settings);
  on_cpu.advance({.steps = 1});
  Driver back = resume_on(GetParam(), on_cpu.save(), settings);
  back.advance({.steps = 1});
  unbroken.advance({.time = back.report().time});
  const Particles found = back.snapshot(sim::WithForces::no);
  const Particles expected = unbroken.snapshot(sim::WithForces::no);
  for (std::size_t i = 0; i < found.size(); ++i)
    ASSERT_LE(length(found.velocity[i] - expected.velocity[i]), 1e-3);
}

}  // namespace
}  // namespace starling::tests
