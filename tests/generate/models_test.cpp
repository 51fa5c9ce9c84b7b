#include "sim/generate/models.hpp"

#include <omp.h>

#include <numbers>
#include <numeric>
#include <set>
#include <tuple>

#include "sim/generate/spheres/king.hpp"
#include "sim/particles/allocate.hpp"
#include "tests/generate/measure.hpp"
#include "tests/support/scratch.hpp"

namespace starling::tests {
namespace {

using sim::ParticleType;
using std::numbers::pi;

/// For a box and a cosmology, for units, or for a file.
bool needs_a_scene(const sim::Model& model) {
  return model.is_cosmic || model.has_materials() || model.heeds("generate.profile");
}

/// The others fill their space evenly, with about that many.
bool has_exact_count(const sim::Model& model) {
  return model.name != "planet-disc" && model.name != "gas-disc" &&
         std::ranges::count(model.options, "layout") == 0;
}

TEST(Models, MakeExactlyTheCountAskedForAtDistinctFinitePlaces) {
  for (const sim::Model& model : sim::models()) {
    if (needs_a_scene(model)) continue;
    for (const std::uint64_t count : {1, 2, 3, 9, 1001}) {
      const sim::Particles particles = model.generate({.count = count});
      ASSERT_TRUE(particles.size() == count || (particles.size() > 0 && !has_exact_count(model)))
          << model.name;
      std::set<std::tuple<double, double, double>> places;
      for (std::size_t i = 0; i < particles.size(); ++i) {
        ASSERT_EQ(particles.id[i], i + 1) << model.name;
        ASSERT_GT(particles.mass[i], 0) << model.name;
        ASSERT_TRUE(std::isfinite(length(particles.position[i]) + length(particles.velocity[i])))
            << model.name;
        places.emplace(particles.position[i].x, particles.position[i].y, particles.position[i].z);
      }
      EXPECT_EQ(places.size(), particles.size()) << model.name;
    }
  }
}

TEST(Models, DependOnTheSeedButNotOnTheThreads) {
  const int threads = omp_get_max_threads();
  for (const sim::Model& model : sim::models()) {
    if (needs_a_scene(model)) continue;
    omp_set_num_threads(1);
    const sim::Particles alone = model.generate({.count = 1000, .seed = 7});
    omp_set_num_threads(3);
    const sim::Particles shared = model.generate({.count = 1000, .seed = 7});
    EXPECT_EQ(alone.position, shared.position) << model.name;
    EXPECT_EQ(alone.velocity, shared.velocity) << model.name;
    const bool is_lattice = model.name == "evrard" || !has_exact_count(model);
    EXPECT_EQ(model.generate({.count = 1000, .seed = 8}).position == alone.position, is_lattice)
        << model.name;
  }
  omp_set_num_threads(threads);
}

TEST(Models, RefuseMoreParticlesThanTheLimit) {
  EXPECT_TRUE(
      is_refused([] { sim::generate_plummer({.count = sim::most_particles + 1}); }, {"limit of 536870912"}));
}

TEST(Plummer, HasTheAnalyticProfileAndKineticEnergy) {
  const sim::Particles particles = sim::generate_plummer({.count = 200'000});
  EXPECT_NEAR(std::reduce(particles.mass.begin(), particles.mass.end()), 1, 1e-10);
  for (const double share : {0.1, 0.5, 0.9}) {
    const double expected = 1 / std::sqrt(std::pow(0.999 * share, -2.0 / 3) - 1);
    EXPECT_NEAR(radius_holding(share, particles, ParticleType::halo) / expected, 1, 0.01) << share;
  }
  EXPECT_NEAR(radius_holding(1, particles, ParticleType::halo), 38.7, 0.5);
  EXPECT_NEAR(kinetic_energy(particles) / (3 * pi / 64), 1, 0.007);
}

TEST(Plummer, IsInVirialEquilibriumForAnyG) {
  const sim::Particles particles = sim::generate_plummer({.count = 10'000, .gravitational_constant = 4});
  const double potential = potential_energy(particles);
  EXPECT_NEAR(potential / (-3 * pi / 32), 1, 0.02);
  EXPECT_NEAR(2 * kinetic_energy(particles) / (-4 * potential), 1, 0.025);
}

TEST(Hernquist, HasTheAnalyticProfileAndDispersion) {
  const sim::Particles particles = sim::generate_hernquist({.count = 400'000, .gravitational_constant = 4});
  const double kept = std::pow(100.0 / 101, 2);
  for (const double share : {0.01, 0.1, 0.5, 0.9, 1.0}) {
    const double r = radius_holding(share, particles, ParticleType::halo);
    EXPECT_NEAR(std::pow(r / (1 + r), 2) / kept, share, 0.007 * std::sqrt(share)) << share;
  }
  for (const double r : {0.2, 1.0, 10.0}) {  // Hernquist (1990), equation 10.
    const double expected = (r * std::pow(1 + r, 3) * std::log(1 + (1 / r))) -
                            (r * (25 + (r * (52 + (r * (42 + (12 * r)))))) / (12 * (1 + r)));
    EXPECT_NEAR(dispersion_squared_near(r, particles) / (4 * expected / kept), 1, 0.035) << r;
  }
  EXPECT_NEAR(kinetic_energy(particles) / (4 / (12 * kept * kept)), 1, 0.007);
}

TEST(King, HasThePublishedConcentrations) {
  // King (1966), table II.
  for (const auto& [depth, concentration] :
       {std::pair{3.0, 0.672}, {6.0, 1.255}, {9.0, 2.119}, {12.0, 2.739}}) {
    EXPECT_NEAR(std::log10(sim::KingProfile(depth).radius_holding(1)), concentration, 0.002) << depth;
  }
}

TEST(King, HasTheCentralDensityThatDefinesItsRadius) {
  // 4 pi G rho r^2 = 9 sigma^2. With W0 = 6 the true variance is 0.926 sigma^2 at r = 0.3, and the mean
  // density within that radius is 0.922 of the centre's.
  const sim::Particles particles = sim::generate_king({.count = 1'000'000});
  const auto within =
      std::ranges::count_if(particles.position, [](const auto& p) { return length(p) < 0.3; });
  const double density = 1e-6 * static_cast<double>(within) / (4 * pi * 0.027 / 3) / 0.922;
  EXPECT_NEAR(4 * pi * density / (9 * dispersion_squared_near(0.3, particles) / 0.926), 1, 0.06);
}

TEST(Spheres, AreInVirialEquilibriumForAnyMassRadiusAndG) {
  for (const auto& [name, depth] : {std::pair{"hernquist", 6.0}, {"king", 1.0}, {"king", 9.0}}) {
    const sim::Particles particles = std::ranges::find(sim::models(), name, &sim::Model::name)
                                         ->make({.count = 6000,
                                                 .gravitational_constant = 3,
                                                 .central_depth = depth,
                                                 .mass = 5,
                                                 .radius = 0.1});
    EXPECT_NEAR(std::reduce(particles.mass.begin(), particles.mass.end()), 5, 1e-10);
    EXPECT_NEAR(2 * kinetic_energy(particles) / (-3 * potential_energy(particles)), 1, 0.04) << name << depth;
  }
}

TEST(Uniform, FillsTheCubeAtRestWithItsKnownEnergy) {
  const sim::Particles particles = sim::generate_uniform({.count = 10'000});
  for (const sim::Vector3d& p : particles.position) {
    ASSERT_LT(std::max({std::abs(p.x), std::abs(p.y), std::abs(p.z)}), 1);
  }
  EXPECT_EQ(kinetic_energy(particles), 0);
  EXPECT_NEAR(potential_energy(particles), -0.94116 / 2, 0.005);  // -0.94116 G M^2 / side
}

TEST(Evrard, HasMassGrowingAsRadiusSquaredAndTheKnownEnergy) {
  const sim::Particles particles = sim::generate_evrard({.count = 10'000});
  for (const double share : {0.1, 0.5, 1.0}) {
    EXPECT_NEAR(radius_holding(share, particles, ParticleType::gas), std::sqrt(share), 0.01) << share;
  }
  EXPECT_LE(radius_holding(1, particles, ParticleType::gas), 1 + 1e-12);
  EXPECT_LT(length(std::accumulate(particles.position.begin(), particles.position.end(), sim::Vector3d{})),
            1e-9);
  EXPECT_EQ(particles.internal_energy, std::vector(10'000, 0.05));
  EXPECT_EQ(kinetic_energy(particles), 0);
  EXPECT_NEAR(potential_energy(particles), -2.0 / 3, 0.007);
}

}  // namespace
}  // namespace starling::tests
