// Equilibria over many dynamical times, which only a GPU finishes in seconds.
#include <algorithm>
#include <cmath>
#include <iostream>
#include <numbers>

#include "tests/generate/measure.hpp"
#include "tests/sim/engines.hpp"

namespace starling::tests {
namespace {

class LongRun : public OnEngine {
 protected:
  /// Returns the largest relative change of the energy on the way.
  static double advance_to(double time, Driver& driver) {
    const double energy = driver.report().total_energy();
    double drift = 0;
    driver.advance({.time = time}, [&](const sim::StepReport& report) {
      drift = std::max(drift, std::abs(report.total_energy() / energy - 1));
      return true;
    });
    return drift;
  }

  /// Force errors that are independent from particle to particle, and from one dynamical time to the next,
  /// add up as a random walk.
  static double drift_allowed(const sim::Scene& scene, double dynamical_times) {
    return scene.settings.gravity.accuracy *
           std::sqrt(dynamical_times / static_cast<double>(scene.particles.size()));
  }

  /// About the median position of one type, which wanders from the origin.
  static Particles centred_on(ParticleType type, Particles particles) {
    for (double Vector3d::* axis : {&Vector3d::x, &Vector3d::y, &Vector3d::z}) {
      std::vector<double> coordinates;
      for (std::size_t i = 0; i < particles.size(); ++i) {
        if (particles.type[i] == type) coordinates.push_back(particles.position[i].*axis);
      }
      std::ranges::sort(coordinates);
      for (Vector3d& position : particles.position) position.*axis -= coordinates[coordinates.size() / 2];
    }
    return particles;
  }

  static double ratio(const char* what, double after, double before) {
    std::cout << what << ": " << before << " to " << after << '\n';
    return after / before;
  }
};
INSTANTIATE_TEST_SUITE_P(, LongRun, ::testing::Values(Engine::gpu), ::testing::PrintToStringParamName());

TEST_P(LongRun, APlummerSphereLastsAHundredCrossingTimes) {
  const sim::Scene scene =
      sim::load_scene("plummer", {"generate.count=131072", "gravity.softening=0.03", "time.accuracy=0.01"});
  Driver driver = start(scene.particles, scene.settings);
  const double crossing_time = std::pow(3 * std::numbers::pi / 32, -1.5);
  const double drift = advance_to(100 * crossing_time, driver);
  std::cout << driver.report().step << " steps, energy drift " << drift << '\n';
  EXPECT_LE(drift, drift_allowed(scene, 100));

  const ParticleType type = scene.particles.type[0];
  const Particles evolved = centred_on(type, driver.snapshot(sim::WithForces::no));
  EXPECT_NEAR(ratio("half-mass radius", radius_holding(0.5, evolved, type),
                    radius_holding(0.5, scene.particles, type)),
              1, 0.02);
}

struct DiscMeasures {
  double radius;
  double height = 0;  ///< The mean distance from the plane.
  double spin = 0;
};

DiscMeasures measure_disc(const Particles& particles) {
  DiscMeasures disc{radius_holding(0.5, particles, ParticleType::disc)};
  const auto count = static_cast<double>(std::ranges::count(particles.type, ParticleType::disc));
  for (std::size_t i = 0; i < particles.size(); ++i) {
    if (particles.type[i] != ParticleType::disc) continue;
    disc.height += std::abs(particles.position[i].z) / count;
    disc.spin += cross(particles.position[i], particles.velocity[i]).z / count;
  }
  return disc;
}

TEST_P(LongRun, ADiscStaysADiscForTenRotations) {
  const sim::Scene scene = sim::load_scene("disc-galaxy", {"generate.count=200000"});
  Driver driver = start(scene.particles, scene.settings);
  const double drift = advance_to(2, driver);
  std::cout << driver.report().step << " steps, energy drift " << drift << '\n';
  EXPECT_LE(drift, drift_allowed(scene, 10 * 2 * std::numbers::pi));

  const DiscMeasures before = measure_disc(scene.particles);
  const DiscMeasures after =
      measure_disc(centred_on(ParticleType::disc, driver.snapshot(sim::WithForces::no)));
  EXPECT_NEAR(ratio("half-mass radius", after.radius, before.radius), 1, 0.1);
  EXPECT_NEAR(ratio("spin", after.spin, before.spin), 1, 0.1);
  EXPECT_LT(ratio("height", after.height, before.height), 2);
  EXPECT_LT(after.height, after.radius / 8);
}

}  // namespace
}  // namespace starling::tests
