// GADGET-2's (Springel 2005) and PKDGRAV's (Stadel 2001) example runs, from their own files and softenings.
#include <algorithm>
#include <cmath>
#include <fstream>
#include <iostream>
#include <vector>

#include "tests/sim/engines.hpp"
#include "tests/support/reference_data.hpp"

namespace starling::tests {
namespace {

struct Energies {
  double time, kinetic, thermal, potential, total;
};

std::vector<Energies> reference_curve(const char* name) {
  std::ifstream file(reference_data() / "reference" / name);
  file.ignore(1000, '\n');
  std::vector<Energies> curve;
  Energies row{};
  for (char comma = 0; file >> row.time >> comma >> row.kinetic >> comma >> row.thermal >> comma >>
                       row.potential >> comma >> row.total;) {
    curve.push_back(row);
  }
  return curve;
}

struct Comparison {
  double first_potential = 0;
  double drift = 0;
  double thermal_peak = 0;
  double largest_gap = 0;  ///< From the reference, in any energy, relative to its potential energy then.
};

class GadgetExample : public OnEngine {
 protected:
  static Comparison run(const char* file, const std::vector<std::string>& keys, const char* curve_name,
                        double end = 3) {
    const sim::Scene scene = sim::load_scene(reference_data() / file, keys);
    Driver driver = start(scene.particles, scene.settings);
    const sim::StepReport first = driver.report();
    Comparison result{.first_potential = first.potential};
    const auto watch = [&](const sim::StepReport& report) {
      result.drift = std::max(result.drift, std::abs(report.total_energy() / first.total_energy() - 1));
      result.thermal_peak = std::max(result.thermal_peak, report.thermal);
      return true;
    };
    const std::vector<Energies> curve = reference_curve(curve_name);
    EXPECT_GT(curve.size(), 10U);
    for (const Energies& row : curve) {
      if (row.time > end) break;
      driver.advance({.time = row.time}, watch);
      const sim::StepReport& now = driver.report();
      for (const double gap :
           {now.kinetic - row.kinetic, now.thermal - row.thermal, now.potential - row.potential}) {
        result.largest_gap = std::max(result.largest_gap, std::abs(gap / row.potential));
      }
    }
    driver.advance({.time = end}, watch);
    std::cout << driver.report().step << " steps, energy drift " << result.drift << ", thermal peak "
              << result.thermal_peak << ", largest gap " << result.largest_gap << '\n';
    return result;
  }
};
ON_REAL_ENGINES(GadgetExample);

TEST_P(GadgetExample, GasSphereFollowsGadgetAndKeepsItsEnergy) {
  SKIP_WITHOUT_REFERENCE_DATA();
  const Comparison result = run("gadget1/gassphere_littleendian.dat",
                                {"units.G=1", "gravity.softening=0.004", "gas.viscosity=0.8",
                                 "gas.viscosity_floor=0.8", "gas.conduction=0"},
                                "gadget2_gassphere_energy.csv");
  EXPECT_NEAR(result.first_potential / -0.652009, 1, 1e-4);
  EXPECT_LT(result.drift, 0.005);
  EXPECT_NEAR(result.thermal_peak, 1.30, 0.13);
  EXPECT_LT(result.largest_gap, 0.05);
}

TEST_P(GadgetExample, GalaxyCollisionFollowsGadgetAndKeepsItsEnergy) {
  SKIP_WITHOUT_REFERENCE_DATA();
  const double end = GetParam() == Engine::cpu ? 1.2 : 3;  // the whole run takes minutes on two cores
  const Comparison result =
      run("gadget1/galaxy_littleendian.dat", {"units.G=43007.1", "gravity.softening=0,1,0.4,0,0,0"},
          "gadget2_galaxy_energy.csv", end);
  EXPECT_NEAR(result.first_potential / -737032, 1, 1e-4);
  EXPECT_LT(result.drift, 0.005);
  EXPECT_LT(result.largest_gap, 0.05);
}

TEST_P(GadgetExample, ATipsyGasSphereFollowsGadgetWithNoOptions) {
  SKIP_WITHOUT_REFERENCE_DATA();
  const Comparison result = run("tipsy/adiabtophat_glass_28721.bin", {}, "gadget2_evrard28k_energy.csv", 0.6);
  EXPECT_NEAR(result.first_potential / -0.665825, 1, 1e-4);  // a direct sum; GADGET's tree is 0.07% off
  EXPECT_LT(result.drift, 0.005);
  EXPECT_LT(result.largest_gap, 0.02);
}

TEST_P(GadgetExample, ATipsyKingModelFollowsPkdgravWithNoOptions) {
  SKIP_WITHOUT_REFERENCE_DATA();
  const sim::Scene scene = sim::load_scene(reference_data() / "tipsy/king_soft.bin", {"time.max_step=0.02"});
  Driver driver = start(scene.particles, scene.settings);
  EXPECT_NEAR(driver.report().potential / -64.84776, 1, 1e-4);
  driver.advance({.time = 1});
  EXPECT_NEAR(driver.report().potential / -64.49566, 1, 3e-4);
  EXPECT_NEAR(driver.report().kinetic / 32.30355, 1, 3e-4);
}

}  // namespace
}  // namespace starling::tests
