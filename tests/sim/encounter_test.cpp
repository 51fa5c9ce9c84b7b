// At default settings a step sees what approaches, in any frame and however the run is divided.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "tests/sim/engines.hpp"

namespace starling::tests {
namespace {

using sim::StepReport;
using sim::StepRule;
using sim::WithForces;

/// Even in the logarithm.
double draw(Dice& dice, double least, double most) { return least * std::pow(most / least, dice.fraction()); }

Settings on_levels(Settings settings, std::uint64_t levels) {
  settings.time.levels = levels;
  return settings;
}

/// Relative to the energy at the start.
double largest_drift(Driver& driver, double time) {
  const double energy = driver.report().total_energy();
  double largest = 0;
  driver.advance({.time = time}, [&](const StepReport& report) {
    largest = std::max(largest, std::abs(report.total_energy() / energy - 1));
    return true;
  });
  return largest;
}

/// Calls visit(point) for a lattice of this many to a side, in the unit cube.
template <class Visit>
void for_each_site(int side, const Visit& visit) {
  for (int i = 0; i < side * side * side; ++i) {
    const sim::Vector<int> site{i % side, i / side % side, i / side / side};
    visit(1.0 / side * (sim::vector_cast<double>(site) + Vector3d{0.5, 0.5, 0.5}));
  }
}

void add_ball(Particles& particles, int side, Particle like) {
  const Vector3d centre = like.position;
  for_each_site(side, [&](const Vector3d& site) {
    const Vector3d offset = 2.0 * site - Vector3d{1, 1, 1};
    like.position = centre + offset;
    if (length(offset) < 1) add(particles, like);
  });
}

Particles colliding_clouds(double speed, double miss, double mass_ratio) {
  Particles clouds;
  add_ball(clouds, 8, {{-5, 0, 0}, {speed, 0, 0}, 1.0 / 280, ParticleType::gas, 1e-6 * speed * speed});
  add_ball(clouds, 8,
           {{5, miss, 0}, {-speed, 0, 0}, mass_ratio / 280, ParticleType::gas, 1e-6 * speed * speed});
  return clouds;
}

/// Of the first `count` particles.
Vector3d mean_velocity(const Driver& driver, std::size_t count) {
  const Particles particles = driver.snapshot(WithForces::no);
  Vector3d sum{};
  for (std::size_t i = 0; i < count; ++i) sum += particles.velocity[i];
  return 1 / static_cast<double>(count) * sum;
}

class Encounters : public OnEngine {};
ON_REAL_ENGINES(Encounters);

TEST_P(Encounters, AFlybyIsDeflectedAsRutherfordFound) {
  Dice dice(1);
  for (int trial = 0; trial < 24; ++trial) {
    const double speed = draw(dice, 1, 1e3);
    const double miss = draw(dice, 1e-2, 1);
    const double mass = draw(dice, 1e-9, 1);
    const Vector3d frame = trial % 2 * 1e3 * dice.point();
    constexpr double far = 1e4;
    Particles pair;
    add(pair, {.velocity = frame});
    add(pair, {.position = {-far, miss, 0}, .velocity = frame + Vector3d{speed, 0, 0}, .mass = mass});
    Driver driver = start(pair, on_levels({}, trial % 3 == 0 ? 8 : 1));
    const int outputs = trial % 4 == 0 ? 7 : 1;
    for (int output = 1; output <= outputs; ++output)
      driver.advance({.time = 2 * far / speed * output / outputs});

    const Particles after = driver.snapshot(WithForces::no);
    const Vector3d velocity = after.velocity[1] - after.velocity[0];
    const double exact = 2 * std::atan((1 + mass) / (miss * speed * speed));
    EXPECT_NEAR(std::atan2(-velocity.y, velocity.x) / exact, 1, 0.01) << trial;
    EXPECT_EQ(driver.report().limit.rule, StepRule::encounter);
  }
}

TEST_P(Encounters, SoIsOnePastAnExternalPointOrASoftenedOne) {
  for (const double speed : {10.0, 100.0, 1e4}) {
    const Particle star{.position = {-100, 0.1, 0}, .velocity = {speed, 0, 0}, .mass = 1e-9};
    Particles alone;
    add(alone, star);
    Particles pair = alone;
    add(pair, {});
    Settings external;
    external.external.point.mass = 1;
    for (const auto& [particles, settings] : {std::pair{alone, external}, std::pair{pair, softened(0.01)}}) {
      Driver driver = start(particles, settings);
      driver.advance({.time = 200 / speed});
      const Vector3d velocity = mean_velocity(driver, 1);
      EXPECT_NEAR(std::atan2(-velocity.y, velocity.x) / (2 * std::atan(10 / (speed * speed))), 1, 0.01)
          << speed;
    }
  }
}

TEST_P(Encounters, AndOnePastAClusterOfSoftenedStars) {
  for (const double speed : {30.0, 3000.0}) {
    Particles particles;
    add(particles, {.position = {-1000, 2, 0}, .velocity = {speed, 0, 0}, .mass = 0});
    add_ball(particles, 12, {.mass = 1e-9});
    const double mass = 1e-9 * static_cast<double>(particles.size() - 1);
    Driver driver = start(particles, softened(0.1));
    driver.advance({.time = 2000 / speed});
    EXPECT_NEAR(mean_velocity(driver, 1).y / (-2 * mass / (2 * speed)), 1, 0.01);
    EXPECT_EQ(driver.report().limit.rule, StepRule::passage);
    EXPECT_EQ(driver.report().limit.particle, 1U);
  }
}

TEST_P(Encounters, AMoonStaysWithItsAsteroidDeepInTheSunsPotential) {
  constexpr double mass = 2.5e-12;
  constexpr double radius = 2.5e-6;
  const double rate = std::sqrt(mass / std::pow(radius, 3));
  Particles system;
  add(system, {});
  add(system, {.position = {1, 0, 0}, .velocity = {0, 1, 0}, .mass = mass});
  add(system, {.position = {1 + radius, 0, 0}, .velocity = {0, 1 + rate * radius, 0}, .mass = 0});
  Driver driver = start(system, {});
  driver.advance({.time = 10 * 2 * std::numbers::pi / rate});
  const Particles after = driver.snapshot(WithForces::no);
  EXPECT_LT(length(after.position[2] - after.position[1] - Vector3d{radius, 0, 0}), 0.01 * radius);
  EXPECT_EQ(driver.report().limit.particle, 3U);
}

TEST_P(Encounters, EccentricBinariesKeepTheirEnergyAtAnySeparation) {
  Dice dice(2);
  for (int trial = 0; trial < 6; ++trial) {
    const double eccentricity = trial == 0 ? 0.98 : 0.98 * dice.fraction();
    const double axis = draw(dice, 1e-10, 1e-2);
    const double mass = draw(dice, 1e-3, 1);
    const double far = axis * (1 + eccentricity);
    const double speed = std::sqrt((1 + mass) * (1 - eccentricity) / far);
    Particles system;
    add(system, {.velocity = {0, -speed * mass / (1 + mass), 0}});
    add(system, {.position = {far, 0, 0}, .velocity = {0, speed / (1 + mass), 0}, .mass = mass});
    add(system, {.position = {0.7, 0.5, 0.4}, .mass = 1e-3});
    Driver driver = start(system, {});
    const double energy = driver.report().total_energy();
    EXPECT_LT(largest_drift(driver, 5 * 2 * std::numbers::pi * std::sqrt(std::pow(axis, 3) / (1 + mass))),
              5e-3)
        << trial;
    // A step that is the same backwards leaves no error of second order at the apocentre.
    EXPECT_NEAR(driver.report().total_energy() / energy, 1, 2e-4) << trial;
  }
}

TEST_P(Encounters, AnOrbitThroughACuspDoesNotDriftAndACoreTakesItsOwnPeriod) {
  Particles star;
  add(star, {.position = {1, 0, 0}, .velocity = {0, 0.02, 0}});
  Settings settings;
  settings.external.hernquist = {1, 1};
  Driver plunging = start(star, settings);
  EXPECT_LT(largest_drift(plunging, 300), 5e-3);

  star.position[0] = star.velocity[0] = {};
  settings.external = {.isochrone = {1, 1}};
  Driver central = start(star, settings);
  central.advance({.steps = 1});
  EXPECT_NEAR(central.report().time_step, settings.time.accuracy / 0.5, 1e-6);  // the frequency there is 1/2
  EXPECT_EQ(central.report().limit.rule, StepRule::external_field);
}

TEST_P(Encounters, ColdCloudsCollideAtAnySpeed) {
  Dice dice(3);
  for (int trial = 0; trial < 4; ++trial) {
    const double speed = draw(dice, 1e-2, 1e3);
    const Particles clouds = colliding_clouds(speed, dice.fraction(), draw(dice, 0.25, 4));
    Driver converged = start(clouds, without_gravity());
    for (int output = 1; output <= 600; ++output) converged.advance({.time = output / (60 * speed)});
    const double kick = mean_velocity(converged, 280).x - speed;
    ASSERT_LT(kick, -0.3 * speed);

    Driver driver = start(clouds, on_levels(without_gravity(), trial % 2 == 0 ? 1 : 6));
    EXPECT_LT(largest_drift(driver, 10 / speed), 5e-3) << trial;
    EXPECT_NEAR((mean_velocity(driver, 280).x - speed) / kick, 1, 0.01) << trial;
  }
}

TEST_P(Encounters, StepsAreTheSameInAMovingFrame) {
  Particles particles = stirred_cloud(1000);
  add(particles, {.position = {3, 0, 0}, .velocity = {-20, 0, 0}, .type = ParticleType::sink});
  Driver resting = start(particles, softened(0.05));
  for (Vector3d& velocity : particles.velocity) velocity += {300, -100, 40};
  Driver moving = start(particles, softened(0.05));
  for (Driver* driver : {&resting, &moving}) driver->advance({.steps = 10});
  EXPECT_NEAR(moving.report().time / resting.report().time, 1, 1e-3);
}

TEST_P(Encounters, AStarInACloudKeepsTheMomentumWithBlockSteps) {
  Particles particles;
  add_ball(particles, 10, {{0.3, 0, 0}, {0, 0.2, 0}, 1.0 / 552, ParticleType::gas, 0.01});
  for (std::size_t i = 0; i < particles.size(); ++i)
    particles.velocity[i] += cross({0, 0, 0.3}, particles.position[i] - Vector3d{0.3, 0, 0});
  add(particles, {.type = ParticleType::sink});
  Driver driver = start(particles, on_levels(softened(0.02), 5));
  const Vector3d momentum = driver.report().momentum;
  driver.advance({.time = 1.5});
  EXPECT_LT(length(driver.report().momentum - momentum), 0.01 * length(momentum));
}

TEST_P(Encounters, ABlastAndAWallOfHeavyGasKeepTheirEnergyWithAnyLevels) {
  Settings settings = without_gravity();
  settings.box = {{1, 1, 1}, {true, true, true}};
  Particles blast;
  for_each_site(15, [&](const Vector3d& site) {
    add(blast, {site, {}, 1.0 / 3375, ParticleType::gas, blast.size() == 1687 ? 3375.0 : 0.0});
  });
  // A ball that is a million times denser, at the same pressure.
  Particles wall;
  for_each_site(8, [&](const Vector3d& site) {
    if (length(site - Vector3d{0.5, 0.5, 0.5}) > 0.15) add(wall, {site, {}, 1.0 / 512, ParticleType::gas, 1});
  });
  Particles ball;
  add_ball(ball, 10, {});
  for (const Vector3d& site : ball.position)
    add(wall, {0.1 * site + Vector3d{0.5, 0.5, 0.5}, {}, 8, ParticleType::gas, 1e-6});

  for (const std::uint64_t levels : {1, 2, 3, 4, 6, 10}) {
    Driver blasted = start(blast, on_levels(settings, levels));
    EXPECT_LT(largest_drift(blasted, 0.04), 5e-3) << levels;
    Driver walled = start(wall, on_levels(settings, levels));
    EXPECT_LT(largest_drift(walled, 0.5), 1e-2) << levels;
  }
}

TEST_P(Encounters, OrdinaryGalaxiesAreNotSlowedByATenth) {
  for (const char* name : {"plummer", "hernquist", "disc-galaxy", "galaxy-collision"}) {
    const sim::Scene scene =
        sim::load_scene(name, {"generate.count=20000", "time.levels=1", "time.max_step=0"});
    Driver driver = start(scene.particles, scene.settings);
    driver.advance({.steps = 3});
    const Particles now = driver.snapshot(WithForces::yes);
    double by_softening = sim::infinity;
    for (std::size_t i = 0; i < now.size(); ++i) {
      const double softening = scene.settings.gravity.softening[static_cast<std::size_t>(now.type[i])];
      by_softening = std::min(by_softening, std::sqrt(2 * scene.settings.time.accuracy * softening /
                                                      length(now.acceleration[i])));
    }
    driver.advance({.steps = 1});
    EXPECT_GT(driver.report().time_step, by_softening / 1.1) << name;
  }
}

class Searches : public OnEngine {};
ON_EVERY_ENGINE(Searches);

TEST_P(Searches, FindTheShortestStepOfAnyPairOfBodies) {
  Dice dice(4);
  for (int trial = 0; trial < 4; ++trial) {
    Particles particles = generated("plummer", sized(2000, 200));
    for (double& mass : particles.mass) mass *= draw(dice, 0.01, 10);
    particles.velocity[trial] = 300.0 * trial * dice.point();
    const double accuracy = Settings{}.time.accuracy;
    double rate = 0;
    for (std::size_t i = 0; i < particles.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        const double r = length(particles.position[i] - particles.position[j]);
        const double passing =
            length(particles.velocity[i] - particles.velocity[j]) / std::sqrt(accuracy / 2);
        const double falling = std::sqrt((particles.mass[i] + particles.mass[j]) / r) / (0.4 * accuracy);
        rate = std::max(rate, std::hypot(passing, falling) / r);
      }
    }
    Driver driver = start(particles, {});
    driver.advance({.steps = 1});
    // Looking half a step ahead changes it by at most half the share of the distance that a step covers.
    EXPECT_NEAR(driver.report().time_step * rate, 1, 0.6 * std::sqrt(accuracy / 2)) << trial;
  }
}

TEST_P(Searches, FindGasThatApproachesAcrossAPeriodicEdge) {
  Particles clouds = colliding_clouds(-1, 0, 1);
  Settings settings = without_gravity();
  settings.box = {{18, 18, 18}, {true, false, false}};
  Driver driver = start(clouds, settings);
  driver.advance({.steps = 1});
  // The gap is 6.25, and closes at 2. A far node's bound may fall short by its size.
  EXPECT_LE(driver.report().time_step, 0.5 * 6.25 / 2);
  EXPECT_GT(driver.report().time_step, 0.5 * (6.25 - 2) / 2);
  EXPECT_EQ(driver.report().limit.rule, StepRule::approaching_gas);
}

TEST_P(Searches, ClosePairsAndTinyClumpsGetTheAccuracyAskedFor) {
  for (const double separation : {1e-5, 1e-7, 1e-10, 1e-13}) {
    Dice dice(5);
    Particles particles = generated("plummer", sized(2000, 150));
    const std::size_t pairs = particles.size() / 10;
    for (std::size_t i = 0; i < pairs; ++i) {
      add(particles,
          {.position = particles.position[i] + separation * dice.point(), .mass = particles.mass[i]});
      add(particles,
          {.position = Vector3d{0.3, 0.2, 0.1} + 100 * separation * dice.point(), .mass = particles.mass[i]});
    }
    for (const double softening : {0.0, separation}) {
      Driver driver = start(particles, softened(softening));
      EXPECT_LE(force_error(driver).p99, Settings{}.gravity.accuracy) << separation << ", " << softening;
      driver.advance({.steps = 1});
      EXPECT_GT(driver.report().time, 0);
    }
  }
}

}  // namespace
}  // namespace starling::tests
