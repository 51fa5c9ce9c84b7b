// Boxes run to z = 0, beside fits to other people's simulations.
#include <fmt/format.h>

#include <numbers>

#include "sim/simulation.hpp"
#include "tests/cosmology/tables.hpp"

namespace starling::tests {
namespace {

sim::Scene planck_box(std::vector<std::string> keys) {
  keys.emplace_back("generate.fixed=true");
  keys.push_back("generate.spectrum=" +
                 (reference_data() / "cosmology/linear_power_planck2018.csv").string());
  return sim::load_scene("cosmic-box", keys);
}

/// EuclidEmulator2's, as a mean over the waves of one shell.
double emulated_power(int shell, double box) {
  static const auto rows = reference_rows("cosmology/nonlinear_power_planck2018.csv");
  const int side = 2 * shell + 1;
  double sum = 0;
  int waves = 0;
  for (int n = 0; n < side * side * side; ++n) {
    const auto digit = [&](int unit) { return static_cast<double>((n / unit) % side - shell); };
    const double number = length(Vector3d{digit(1), digit(side), digit(side * side)});
    if (std::lround(number) != shell) continue;
    const double k = 2 * std::numbers::pi / box * number;
    const auto above = std::ranges::find_if(rows, [&](const std::vector<double>& row) { return row[0] > k; });
    sum += std::lerp(above[-1][2], above[0][2], (k - above[-1][0]) / (above[0][0] - above[-1][0]));
    ++waves;
  }
  return sum / waves;
}

using CosmicWeb = OnDevice;
ON_BOTH_DEVICES(CosmicWeb);

// An independent P3M code is up to 4% low in this box, and the two emulators differ by 3%.
TEST_P(CosmicWeb, ASmallFixedPairHasTheNonlinearPower) {
  SKIP_WITHOUT_REFERENCE_DATA();
  if (GetParam() == sim::Device::cpu) GTEST_SKIP() << "minutes on the CPU, which GadgetsBox takes to z = 0";
  std::vector<Table> pair;
  for (const bool is_paired : {false, true}) {
    sim::Scene scene =
        planck_box({"box.size=256", "generate.redshift=24", "gravity.softening=0.4", "time.levels=1",
                    "time.max_step=0.034", fmt::format("generate.paired={}", is_paired)});
    sim::Simulation simulation(scene.particles, scene.settings, GetParam());
    simulation.advance({.time = 1});
    scene.particles = simulation.snapshot();
    pair.push_back(measured(Measurement::spectrum, scene, GetParam()));
  }
  for (int i = 0; pair[0].rows.at(i)[0] < 0.3; ++i)
    EXPECT_NEAR((pair[0].rows[i][1] + pair[1].rows[i][1]) / 2 / emulated_power(i + 1, 256), 1, 0.07) << i;
}

// Too few haloes have 300 particles in any box that a CPU runs in minutes.
TEST(CosmicWebOnGpu, HasTheMassFunctionsOfWatsonAndTinker) {
  SKIP_WITHOUT_GPU();
  SKIP_WITHOUT_REFERENCE_DATA();
  constexpr double box = 160;
  sim::Scene scene = planck_box({"box.size=160", "generate.count=4096000"});
  sim::Simulation simulation(scene.particles, scene.settings, sim::Device::gpu);
  EXPECT_LT(simulation.measure_force_error().p99, 3e-3);
  simulation.advance({.time = 1});
  EXPECT_LT(simulation.measure_force_error().p99, 1e-3);
  scene.particles = simulation.snapshot();
  const Table haloes = measured(Measurement::haloes, scene, sim::Device::gpu);
  for (const std::vector<double>& row : reference_rows("cosmology/mass_function_planck2018.csv")) {
    const double mass = std::pow(10, row[0] - 10);
    const double groups = box * box * box * row[3];
    const double spheres = box * box * box * row[5];
    if (mass < 300 * scene.particles.mass[0] || groups < 5) continue;
    const auto found = std::ranges::count_if(haloes.rows, [&](const std::vector<double>& halo) {
      return halo[1] * (1 - std::pow(halo[0], -0.6)) > mass;
    });
    const auto found_spheres =
        std::ranges::count_if(haloes.column("m200m"), [&](double each) { return each > mass; });
    EXPECT_NEAR(static_cast<double>(found), groups, 0.1 * groups + 2 * std::sqrt(groups)) << row[0];
    EXPECT_NEAR(static_cast<double>(found_spheres), spheres, 0.1 * spheres + 2 * std::sqrt(spheres))
        << row[0];
  }
}

TEST_P(CosmicWeb, ForcesOnTheFirstLatticeAreGoodToThreeThousandths) {
  const sim::Scene scene = sim::load_scene("cosmic-box");
  EXPECT_LT(sim::Simulation(scene.particles, scene.settings, GetParam()).measure_force_error(1000).p99, 3e-3);
}

}  // namespace
}  // namespace starling::tests
