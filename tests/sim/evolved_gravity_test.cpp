// The error allowed to a particle rests on its last acceleration, which in a run is a step old. So the
// accuracy is judged here on states that have moved: in collapse, in collision, and after the longest block
// steps.
#include "tests/sim/engines.hpp"

namespace starling::tests {
namespace {

class LongEvolvedGravity : public OnEngine {
 protected:
  /// At five even times up to `end`.
  static void expect_accurate_until(double end, const std::string& name,
                                    const std::vector<std::string>& keys) {
    const sim::Scene scene = sim::load_scene(name, keys);
    Driver driver = start(scene.particles, scene.settings);
    for (int part = 1; part <= 5; ++part) {
      driver.advance({.time = end * part / 5});
      const sim::ForceError error = force_error(driver, 1000);
      EXPECT_LE(error.p99, scene.settings.gravity.accuracy) << "at t = " << driver.report().time;
      EXPECT_LE(error.largest, 50 * scene.settings.gravity.accuracy) << "at t = " << driver.report().time;
    }
  }
};
ON_REAL_ENGINES(LongEvolvedGravity);

TEST_P(LongEvolvedGravity, HoldsThroughAColdCollapse) {
  expect_accurate_until(4, "uniform", {"generate.count=5000"});  // It is densest near t = 1.6.
}

TEST_P(LongEvolvedGravity, HoldsWhileGalaxiesCollide) {
  expect_accurate_until(0.3, "galaxy-collision", {"generate.count=5000"});
}

TEST_P(LongEvolvedGravity, HoldsAfterLongBlockSteps) {
  expect_accurate_until(10, "hernquist", {"generate.count=5000", "time.levels=8", "time.accuracy=0.3"});
}

TEST_P(LongEvolvedGravity, HoldsWhileAPeriodicBoxClusters) {
  expect_accurate_until(2, "uniform", {"generate.count=2000", "box.size=1", "box.periodic=true"});
}

}  // namespace
}  // namespace starling::tests
