// The whole force evaluation, against the direct sum and known answers.
#include <cmath>
#include <string>

#include "tests/sim/engines.hpp"

namespace starling::tests {
namespace {

using sim::WithForces;

class Gravity : public OnEngine {
 protected:
  static Particles plummer() { return generated("plummer", sized(20000, 2000)); }

  static void expect_accurate(const Particles& particles, const Settings& settings = softened(1e-3)) {
    Driver driver = start(particles, settings);
    const sim::ForceError error = force_error(driver);
    EXPECT_LE(error.p99, settings.gravity.accuracy);
    EXPECT_LE(error.largest, 50 * settings.gravity.accuracy);
  }
};
ON_EVERY_ENGINE(Gravity);

TEST_P(Gravity, MeetsTheAccuracyAskedFor) {
  for (const char* scene : {"plummer", "uniform", "hernquist", "galaxy-collision"}) {
    const Particles particles = generated(scene, sized(30000, 1500));
    for (const double accuracy : {1e-2, 1e-3, 1e-4, 1e-5}) {
      SCOPED_TRACE(::testing::Message() << scene << " at " << accuracy);
      Settings settings = softened(1e-3);
      settings.gravity.accuracy = accuracy;
      expect_accurate(particles, settings);
    }
  }
}

TEST_P(Gravity, MeetsItInAThinDisc) {
  const Particles disc =
      sim::load_scene("disc-galaxy",
                      {"generate.count=" + std::to_string(sized(30000, 1500)), "generate.disc.height=0.03",
                       "generate.bulge.mass=0", "generate.halo.mass=0"})
          .particles;
  for (const double accuracy : {1e-2, 1e-3, 1e-4, 1e-5}) {
    Settings settings = softened(1e-2);
    settings.gravity.accuracy = accuracy;
    expect_accurate(disc, settings);
  }
}

TEST_P(Gravity, MeetsItAtAnySoftening) {
  Dice dice(5);
  for (const char* scene : {"plummer", "uniform", "hernquist"}) {
    Particles particles = generated(scene, sized(20000, 1200));
    for (std::size_t i = 0; i < particles.size(); i += 3) particles.type[i] = ParticleType::star;
    for (const double accuracy : {1e-2, 1e-3, 1e-4}) {
      Settings settings = softened(0.03 * std::pow(30, dice.fraction()));
      if (dice.fraction() < 0.5) settings.gravity.softening[static_cast<int>(ParticleType::star)] *= 0.4;
      settings.gravity.accuracy = accuracy;
      SCOPED_TRACE(::testing::Message()
                   << scene << " at " << accuracy << ", " << settings.gravity.softening[1]);
      expect_accurate(particles, settings);
    }
  }
}

TEST_P(Gravity, TwoBodiesFollowNewton) {
  Particles pair;
  add(pair, {.position = {1, 2, 3}, .mass = 2});
  add(pair, {.position = {4, 6, 3}, .mass = 7});
  Settings settings;
  settings.gravity.constant = 3;
  const Driver driver = start(pair, settings);
  const Particles result = driver.snapshot(WithForces::yes);
  EXPECT_LT(length(result.acceleration[0] - 3 * 7 / 125.0 * Vector3d{3, 4, 0}), 1e-6);
  EXPECT_LT(length(result.acceleration[1] + 3 * 2 / 125.0 * Vector3d{3, 4, 0}), 1e-6);
  EXPECT_NEAR(result.potential[0], -3 * 7 / 5.0, 2e-6);
  EXPECT_NEAR(driver.report().potential, -3 * 2 * 7 / 5.0, 4e-6);
}

TEST_P(Gravity, NoneOrOneParticleFeelsNothing) {
  Particles particles;
  for (int count = 0; count < 2; ++count, add(particles, {.position = {1, 2, 3}, .velocity = {1, 0, 0}})) {
    Driver driver = start(particles, softened(0.1));
    driver.advance({.time = 2});
    EXPECT_EQ(driver.report().time, 2);
    EXPECT_EQ(driver.report().potential, 0);
    EXPECT_EQ(driver.snapshot(WithForces::no).position, std::vector<Vector3d>(count, {3, 2, 3}));
  }
}

TEST_P(Gravity, PotentialMatchesAPlainDoubleLoop) {
  const Particles particles = generated("plummer", 2000);
  const Particles result = start(particles, Settings{}).snapshot(WithForces::yes);
  for (std::size_t i = 0; i < particles.size(); ++i) {
    double potential = 0;
    for (std::size_t j = 0; j < particles.size(); ++j) {
      if (j != i) potential -= particles.mass[j] / length(particles.position[i] - particles.position[j]);
    }
    ASSERT_NEAR(result.potential[i] / potential, 1, 1e-3);
  }
}

TEST_P(Gravity, PairUsesTheLargerSoftening) {
  Particles pair;
  add(pair, {.type = ParticleType::halo});
  add(pair, {.type = ParticleType::disc});
  Settings settings;
  settings.gravity.softening = {0, 0.5, 0.125, 0, 0, 0};
  const Particles result = start(pair, settings).snapshot(WithForces::yes);
  EXPECT_NEAR(result.potential[0], -2, 1e-6);
  EXPECT_NEAR(result.potential[1], -2, 1e-6);
}

TEST_P(Gravity, AFewWidelySoftenedParticlesAreAccurate) {
  Particles particles = plummer();
  for (std::size_t i = 0; i < particles.size(); i += 50) particles.type[i] = ParticleType::star;
  Settings settings = softened(0.01);
  settings.gravity.softening[static_cast<int>(ParticleType::star)] = 0.5;
  expect_accurate(particles, settings);
}

TEST_P(Gravity, ParticlesAtOnePointMatchTheDirectSum) {
  for (const std::size_t count : {std::size_t{2}, sized(100'000, 1000)}) {
    Particles particles = plummer();
    for (std::size_t extra = 0; extra < count; ++extra)
      add(particles, {.position = {0.3, 0.2, 0.1}, .mass = 1e-4});
    expect_accurate(particles);
  }
}

TEST_P(Gravity, ThousandsWithinOneSofteningLengthMatchTheDirectSum) {
  Particles particles = generated("uniform", sized(40000, 2500));
  for (const bool is_mixed : {false, true}) {
    for (std::size_t i = 0; i < particles.size() && is_mixed; i += 200)
      particles.type[i] = ParticleType::star;
    Settings settings = softened(GetParam() == Engine::emulated ? 3 : 1);
    settings.gravity.softening[static_cast<int>(ParticleType::star)] *= 2;
    expect_accurate(particles, settings);
  }
}

TEST_P(Gravity, CrowdedTypesOfUnequalSofteningGetLeavesOfTheirOwn) {
  Particles particles = generated("uniform", 2000);
  for (std::size_t i = 0; i < particles.size(); i += 2) particles.type[i] = ParticleType::star;
  Settings settings = softened(0.5);
  settings.gravity.softening[static_cast<int>(ParticleType::star)] = 0.01;
  Driver driver = start(particles, settings);
  EXPECT_LE(force_error(driver).p99, settings.gravity.accuracy);

  std::vector<ParticleType> sorted(particles.size());
  driver.backend().memory().download(sorted.data(), driver.backend().particles().type, sorted.size());
  EXPECT_LT(std::unique(sorted.begin(), sorted.end()) - sorted.begin(), 60);
}

TEST_P(Gravity, MassRatiosOfAMillionAreAccurate) {
  Particles particles = plummer();
  for (const std::size_t gap : {particles.size(), std::size_t{100}}) {
    for (std::size_t i = 0; i < particles.size(); ++i) particles.mass[i] = i % gap == 0 ? 1 : 1e-6;
    for (const double accuracy : {1e-2, 1e-3, 1e-5}) {
      Settings settings = softened(1e-3);
      settings.gravity.accuracy = accuracy;
      expect_accurate(particles, settings);
    }
  }
}

TEST_P(Gravity, TheDirectMethodIsExactToSinglePrecision) {
  Settings settings = softened(0.05);
  settings.gravity.method = sim::GravityMethod::direct;
  const Particles found = start(generated("plummer", 1000), settings).snapshot(WithForces::yes);
  // The mass of the cubic spline within u supports (Springel 2005, equation 4, integrated).
  const auto enclosed = [](double u) {
    if (u < 0.5) return u * u * u * (32.0 / 3 - 38.4 * u * u + 32 * u * u * u);
    return u < 1 ? u * u * u * (64.0 / 3 - 48 * u + 38.4 * u * u - 32.0 / 3 * u * u * u) - 1.0 / 15 : 1;
  };
  for (std::size_t i = 0; i < found.size(); ++i) {
    Vector3d expected{};
    for (std::size_t j = 0; j < found.size(); ++j) {
      const Vector3d apart = found.position[j] - found.position[i];
      const double r = length(apart);
      if (j != i) expected += found.mass[j] * enclosed(r / (2.8 * 0.05)) / (r * r * r) * apart;
    }
    ASSERT_LT(length(found.acceleration[i] - expected), 2 * 0x1p-23 * length(expected)) << i;
  }
}

TEST_P(Gravity, UnsoftenedParticlesAtOnePointAreNamed) {
  Particles particles = generated("plummer", 500);
  particles.position[400] = particles.position[30];
  particles.id[30] = 7001;
  particles.id[400] = 7002;
  try {
    start(particles, Settings{});
    FAIL() << "no error";
  } catch (const std::runtime_error& error) {
    EXPECT_NE(std::string(error.what()).find("particles 7001 and 7002"), std::string::npos) << error.what();
  }
}

TEST_P(Gravity, LineAndPlaneAreAccurate) {
  Particles particles = plummer();
  for (Vector3d& position : particles.position) position.z = 0;
  expect_accurate(particles);
  for (Vector3d& position : particles.position) position.y = 0;
  expect_accurate(particles);
}

TEST_P(Gravity, OffsetAndUnitsDoNotMatter) {
  Particles particles = plummer();
  for (Vector3d& position : particles.position) position = 3e21 * (position + Vector3d{1e6, -1e6, 1e6});
  for (double& mass : particles.mass) mass *= 2e45;
  Settings settings = softened(3e18);
  settings.gravity.constant = 6.674e-8;
  expect_accurate(particles, settings);
  const double scale = 6.674e-8 * 2e45 * 2e45 / 3e21;
  EXPECT_NEAR(start(particles, settings).report().potential / scale,
              start(plummer(), softened(1e-3)).report().potential, 1e-4);
}

TEST(Units, ThatDoublePrecisionCannotHoldAreRefused) {
  for (const char* scale : {"generate.radius=1e-300", "generate.mass=1e300", "generate.mass=1e-300"}) {
    const sim::Scene scene = sim::load_scene("plummer", {"generate.count=50", scale});
    EXPECT_THROW(start_on(Engine::cpu, scene.particles, scene.settings), std::runtime_error) << scale;
  }
}

TEST_P(Gravity, DistantOutlierDoesNotSpoilTheForces) {
  Particles particles = generated("plummer", sized(5000, 1000));
  particles.position[0] = {1e9, 0, 0};
  expect_accurate(particles);
}

TEST_P(Gravity, ClustersAMillionRadiiApartAreAccurate) {
  Particles particles = generated("plummer", sized(250'000, 2000));
  for (std::size_t i = 0; i < particles.size(); i += 2) particles.position[i].y += 1e6;
  expect_accurate(particles);
}

TEST_P(Gravity, SparseParticlesBesideADenseClumpAreAccurate) {
  Particles particles = plummer();
  for (Vector3d& position : particles.position) position = 1e-3 * position;
  Dice dice(1);
  for (int extra = 0; extra < 300; ++extra) add(particles, {.position = dice.point(), .mass = 1e-6});
  expect_accurate(particles, softened(1e-6));
}

TEST_P(Gravity, MasslessTracersFeelGravityAndExertNone) {
  Particles particles;
  add(particles, {.mass = 4});
  Dice dice(2);
  for (int tracer = 0; tracer < 100; ++tracer) {
    add(particles, {.position = Vector3d{2, 0, 0} + 0.1 * dice.point(), .mass = 0});
  }
  const Particles result = start(particles, Settings{}).snapshot(WithForces::yes);
  EXPECT_EQ(length(result.acceleration[0]), 0);
  for (std::size_t i = 1; i < particles.size(); ++i) {
    const Vector3d position = particles.position[i];
    EXPECT_LT(length(result.acceleration[i] + 4 / std::pow(length(position), 3) * position), 1e-3);
  }
}

}  // namespace
}  // namespace starling::tests
