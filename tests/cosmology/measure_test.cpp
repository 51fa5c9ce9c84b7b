#include <complex>
#include <numbers>
#include <numeric>

#include "sim/generate/tools/random.hpp"
#include "sim/particles/periodic_box.hpp"
#include "tests/cosmology/tables.hpp"

namespace starling::tests {
namespace {

using Measuring = OnDevice;
ON_BOTH_DEVICES(Measuring);

TEST_P(Measuring, TheSpectrumIsThatOfTheDirectSumUpToNyquist) {
  sim::Scene scene = sim::load_scene("uniform", {"generate.count=300", "box.size=7", "box.periodic=true"});
  for (std::size_t i = 0; i < 300; ++i) scene.particles.mass[i] = i < 100 ? 0.006 : 0.002;
  const Table table = measured(Measurement::spectrum, scene, GetParam(), {.mesh = 16});
  std::array<std::array<double, 2>, 7> shells{};
  for (int n = 0; n < 15 * 15 * 15; ++n) {
    const auto digit = [&](int unit) { return static_cast<double>((n / unit) % 15 - 7); };
    const Vector3d wave{digit(1), digit(15), digit(225)};
    if (length(wave) == 0 || length(wave) > 7.5) continue;
    std::complex<double> delta;
    for (std::size_t i = 0; i < 300; ++i)
      delta += std::polar(scene.particles.mass[i],
                          2 * std::numbers::pi / 7 * dot(wave, scene.particles.position[i]));
    shells[std::lround(length(wave)) - 1][0] += 343 * std::norm(delta);
    shells[std::lround(length(wave)) - 1][1] += 1;
  }
  ASSERT_EQ(table.rows.size(), shells.size());
  for (std::size_t i = 0; i < shells.size(); ++i) {
    EXPECT_EQ(table.rows[i][2], shells[i][1]);
    EXPECT_NEAR(table.rows[i][1] * shells[i][1] / shells[i][0], 1, 1e-3) << i;
  }
}

/// By trying every pair.
std::vector<double> group_sizes(const sim::Scene& scene, double link) {
  const auto box = sim::detail::PeriodicBox::from(scene.settings.box);
  const std::vector<Vector3d>& x = scene.particles.position;
  std::vector<bool> is_taken(x.size());
  std::vector<double> sizes;
  for (std::size_t seed = 0; seed < x.size(); ++seed) {
    if (is_taken[seed]) continue;
    std::vector group{seed};
    is_taken[seed] = true;
    for (std::size_t next = 0; next < group.size(); ++next) {
      for (std::size_t j = 0; j < x.size(); ++j) {
        if (is_taken[j] || length(box.nearest(x[j] - x[group[next]])) > link) continue;
        is_taken[j] = true;
        group.push_back(j);
      }
    }
    sizes.push_back(static_cast<double>(group.size()));
  }
  std::ranges::sort(sizes, std::greater{});
  return sizes;
}

TEST_P(Measuring, GroupsAreThoseOfAllPairs) {
  for (const char* periodic : {"box.periodic=true", "box.periodic=true,false,true", "box.periodic=false"}) {
    sim::Scene scene = sim::load_scene("uniform", {"generate.count=2000", "box.size=1,2,1", periodic});
    sim::Random random(3, 0);
    for (Vector3d& x : scene.particles.position)
      x = {random.uniform(), 2 * random.uniform(), random.uniform()};
    scene.particles.position[0] = {0, 0, 0};
    scene.particles.position[1] = Vector3d{1, 2, 1} - Vector3d{1e-14, 1e-14, 1e-14};
    for (const double spacings : {0.3, 0.85, 2.0}) {
      const Table table =
          measured(Measurement::haloes, scene, GetParam(), {.linking_length = spacings, .least_members = 1});
      EXPECT_EQ(table.column("count"), group_sizes(scene, spacings * 0.1)) << periodic << ' ' << spacings;
    }
  }
}

TEST_P(Measuring, ASphereAcrossTheCornerHasItsOverdensityMass) {
  sim::Scene scene =
      sim::load_scene("plummer", {"generate.count=20000", "box.size=200", "box.periodic=true"});
  const Table table = measured(Measurement::haloes, scene, GetParam());
  const double radius = table.column("r200m").at(0);
  // Within the cut at 99.9% of the mass; the sample's noise is 3e-4.
  EXPECT_NEAR(table.column("m200m")[0], std::pow(1 + 1 / (radius * radius), -1.5) / 0.999, 1.5e-3);
  EXPECT_NEAR(table.column("m200m")[0] / (4 * std::numbers::pi / 3 * std::pow(radius, 3)), 200 / 8e6, 1e-12);
  EXPECT_LT(std::abs(std::remainder(table.column("centre_x")[0], 200)), 0.15);
}

TEST_P(Measuring, FindsScipysGroupsInGadgetsSnapshot) {
  SKIP_WITHOUT_REFERENCE_DATA();
  const Table table = measured(
      Measurement::haloes, sim::load_scene(reference_data() / "hdf5/gadget4_lcdm_gas_z0.hdf5"), GetParam());
  const auto expected = reference_rows("reference/gadget4_lcdm_z0_fof.csv");
  ASSERT_EQ(table.rows.size(), expected.size());
  for (const std::vector<double>& group : expected) {
    EXPECT_TRUE(std::ranges::any_of(table.rows, [&](const std::vector<double>& row) {
      return row[0] == group[0] &&
             length(Vector3d{row[2] - group[2], row[3] - group[3], row[4] - group[4]}) < 0.1;
    })) << group[0];
  }
  // Haloes hold a little less than the cosmic share of gas, 0.133.
  EXPECT_NEAR(1 - table.column("mass")[0] / table.column("total_mass")[0], 0.12, 0.02);
}

TEST(Profile, IsPlummersWhereverTheSphereIs) {
  const Table table = measured(Measurement::profile,
                               sim::load_scene("plummer", {"place.position=5,-3,2", "place.velocity=9,0,0"}));
  int checked = 0;
  for (const std::vector<double>& row : table.rows) {
    if (row[2] < 1000 || row[0] < 0.7) continue;
    const double noise = 4 / std::sqrt(row[2]);
    EXPECT_NEAR(row[1] / (3 / (4 * std::numbers::pi) * std::pow(1 + row[0] * row[0], -2.5)), 1, noise + 0.02)
        << row[0];
    EXPECT_NEAR(row[5] / (row[3] * std::pow(1 + row[3] * row[3], -0.75)), 1, noise);
    EXPECT_NEAR(row[7] * std::sqrt(6 * std::hypot(1, row[0])), 1, noise);
    ++checked;
  }
  EXPECT_GE(checked, 8);
}

}  // namespace
}  // namespace starling::tests
