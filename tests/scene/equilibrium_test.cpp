// Components that share a centre with each other and with fields. Each limit on a sample is four standard
// errors.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <omp.h>

#include "sim/gravity/external/fields.hpp"
#include "sim/gravity/pairs/pair_force.hpp"
#include "sim/particles/types.hpp"
#include "sim/scene/labels.hpp"
#include "sim/scene/scene.hpp"
#include "sim/simulation.hpp"
#include "tests/generate/measure.hpp"
#include "tests/support/crews.hpp"
#include "tests/support/scratch.hpp"

namespace starling::tests {
namespace {

using sim::ParticleType;
using sim::Vector3d;

/// The scalar virial theorem along some axes, by a direct sum with the scene's softening and fields.
void expect_virial_balance(const sim::Scene& scene, ParticleType type, const Vector3d& axes = {1, 1, 1}) {
  const sim::Particles& particles = scene.particles;
  const sim::GravitySettings& gravity = scene.settings.gravity;
  sim::detail::ExternalFields moving(scene.settings.external, gravity.constant);
  const sim::detail::ExternalPotential external = moving.at(0);
  double gap = 0;
  double variance = 0;
  double motion = 0;
  for (std::size_t i = 0; i < particles.size(); ++i) {
    if (particles.type[i] != type) continue;
    Vector3d pull = external.at(particles.position[i]).acceleration;
    for (std::size_t j = 0; gravity.is_mutual() && j < particles.size(); ++j) {
      const Vector3d offset = particles.position[j] - particles.position[i];
      const double h =
          2.8 * std::max(gravity.softening[index_of(type)], gravity.softening[index_of(particles.type[j])]);
      pull += gravity.constant * particles.mass[j] *
              sim::detail::softened_point(dot(offset, offset), 1 / h).force_factor * offset;
    }
    const double squared = dot(axes, product(particles.velocity[i], particles.velocity[i]));
    const double own = squared + dot(axes, product(particles.position[i], pull));
    motion += squared;
    gap += own;
    variance += 2 * own * own;  // Pairs share their positions.
  }
  EXPECT_NEAR(gap / motion, 0, 4 * std::sqrt(variance) / motion) << sim::type_names[index_of(type)];
}

class JointEquilibrium : public testing::Test {
 protected:
  static constexpr const char* stars_in_halo = R"(
    component.stars = {model = "plummer", count = 4000, type = "star", mass = 0.02, radius = 0.3}
    component.halo = {model = "hernquist", count = 4000, cut = 10}
  )";
  static constexpr const char* disc_in_field = R"(
    generate = {model = "disc-galaxy", count = 6000, halo.mass = 0}
    external.nfw = {mass = 60, radius = 12}
  )";
  static constexpr const char* joint = "generate.equilibrium=joint";

  sim::Scene load(const std::string& text, const std::vector<std::string>& keys = {}) {
    return sim::load_scene(scratch.write("scene.toml", text), keys);
  }

  static bool notes(const sim::Scene& scene, const std::string& words) {
    return fmt::format("{}", fmt::join(scene.notes, "\n")).find(words) != std::string::npos;
  }

  Scratch scratch;
};

TEST_F(JointEquilibrium, WithoutItANoteNamesTheKeyWhereThatMatters) {
  EXPECT_TRUE(notes(
      load(stars_in_halo),
      "stars: its velocities ignore halo, so it is not in equilibrium; set generate.equilibrium=joint"));
  EXPECT_FALSE(notes(load(stars_in_halo, {"component.stars.mass=1e-3"}), "halo: its velocities"));
  for (const char* const key : {"generate.equilibrium=alone", "component.stars.position=5,0,0",
                                "component.stars.velocity=1,0,0", joint})
    EXPECT_FALSE(notes(load(stars_in_halo, {key}), "stars: its velocities ignore")) << key;
  const std::string sphere = "generate = {model = 'king', count = 100}";
  EXPECT_TRUE(load(sphere).notes.empty());
  EXPECT_TRUE(notes(load(sphere, {"external.point.mass=1"}), "ignore the external field"));
  EXPECT_TRUE(notes(load(sphere, {"gravity.softening=2"}), "ignore the softening"));
}

TEST_F(JointEquilibrium, StarsAndHaloObeyTheVirialTheoremHoweverSoftened) {
  for (const char* const softening : {"gravity.softening.halo=0.02", "gravity.softening.halo=0.4"}) {
    const sim::Scene scene = load(stars_in_halo, {joint, softening});
    expect_virial_balance(scene, ParticleType::star);
    expect_virial_balance(scene, ParticleType::halo);
  }
}

TEST_F(JointEquilibrium, AGalaxyAlwaysFeelsTheFieldAboutItsOwnAxis) {
  const sim::Scene scene = load(disc_in_field, {"generate.thick_disc.mass=2", "generate.black_hole=0.02"});
  for (const ParticleType type : {ParticleType::disc, ParticleType::star}) {
    expect_virial_balance(scene, type, {1, 1, 0});
    expect_virial_balance(scene, type, {0, 0, 1});
  }
  expect_virial_balance(scene, ParticleType::bulge);

  const sim::Scene tilted = load(R"(
    generate = {model = "disc-galaxy", count = 40000, halo.mass = 0, bulge.mass = 0, disc.mass = 0.1}
    gravity.method = "none"
    place.rotation = [90, 0, 0]
    field.disc = {kind = "miyamoto-nagai", mass = 10, radius = 3, height = 0.3, rotation = [90, 0, 0]})");
  expect_virial_balance(tilted, ParticleType::disc, {1, 0, 1});
  expect_virial_balance(tilted, ParticleType::disc, {0, 1, 0});
}

TEST_F(JointEquilibrium, TracersKeepTheirRadiiInAField) {
  const sim::Scene scene = load(R"(
    generate = {model = "dehnen", count = 20000, mass = 0, cut = 5, anisotropy = 0.3, equilibrium = "joint"}
    gravity.method = "none"
    time.levels = "auto"
    external.isochrone = {mass = 1, radius = 1})");
  sim::Simulation simulation(scene.particles, scene.settings, sim::Device::cpu);
  simulation.advance({.time = 20});
  const sim::Particles later = simulation.snapshot();
  for (const double share : {0.1, 0.5, 0.9}) {
    const double r = radius_holding(share, scene.particles, ParticleType::halo);
    const auto within =
        std::ranges::count_if(later.position, [&](const Vector3d& p) { return length(p) < r; });
    EXPECT_NEAR(static_cast<double>(within) / 20'000, share, 4 * std::sqrt(2 * share * (1 - share) / 20'000));
  }
}

// Alone, their half-mass radius would halve.
TEST_F(JointEquilibrium, StarsKeepTheirSizeInALiveHalo) {
  const sim::Scene scene = load(stars_in_halo, {joint, "gravity.softening=0.05"});
  sim::Simulation simulation(scene.particles, scene.settings, sim::Device::cpu);
  simulation.advance({.time = 2});
  // Their size follows the halo's mass within it, which is that of 190 pairs, to the power of -1/3 to -1/2.
  EXPECT_NEAR(radius_holding(0.5, simulation.snapshot(), ParticleType::star) /
                  radius_holding(0.5, scene.particles, ParticleType::star),
              1, 4 * 0.5 / std::sqrt(190));
}

TEST_F(JointEquilibrium, AFileCountsByItsMassAboutItsDensestPart) {
  const sim::Scene halo = sim::load_scene("hernquist", {"generate.count=4000", "place.position=50,0,0"});
  sim::write_snapshot(scratch / "halo.hdf5", halo.particles, sim::snapshot_labels(halo));
  const sim::Scene scene = load(R"(
    component.stars = {model = "hernquist", count = 4000, type = "star", mass = 0.01, radius = 0.5, cut = 5}
    component.halo = {file = "halo.hdf5", position = [0, 0, 0]})",
                                {joint});
  EXPECT_TRUE(notes(scene, "halo: keeps its velocities"));
  expect_virial_balance(scene, ParticleType::star);
  on_ranks(3, [&](const Communicator& ranks) {
    expect_slice_of(scene.particles,
                    sim::load_scene(scratch / "scene.toml", {joint}, {.ranks = ranks}).particles);
  });
}

TEST_F(JointEquilibrium, AGalaxyOfEveryPartIsTheSameOnAnyRanksAndThreads) {
  const std::vector<std::string> keys{joint,
                                      "generate.count=501",
                                      "generate.gas=0.2",
                                      "generate.thick_disc.mass=1",
                                      "generate.black_hole=0.1",
                                      "generate.halo.mass=10",
                                      "generate.halo.spin=0.03"};
  const int threads = omp_get_max_threads();
  omp_set_num_threads(3);
  const sim::Scene scene = load(disc_in_field, keys);
  omp_set_num_threads(threads);
  on_ranks(2, [&](const Communicator& ranks) {
    expect_slice_of(scene.particles,
                    sim::load_scene(scratch / "scene.toml", keys, {.ranks = ranks}).particles);
  });
}

TEST_F(JointEquilibrium, AHotDiscNamesItsKey) {
  EXPECT_FALSE(notes(load(disc_in_field), "toomre_q"));
  EXPECT_TRUE(notes(load(disc_in_field, {"generate.disc.toomre_q=5"}), "lower generate.disc.toomre_q"));
}

TEST_F(JointEquilibrium, ASatelliteFeelsItsCompanionButNotItsHost) {
  const sim::Scene dwarf = sim::load_scene("dwarf", {"generate.count=2000"});
  EXPECT_TRUE(notes(dwarf, "stars: in equilibrium with halo\n"));
  EXPECT_FALSE(notes(dwarf, "external field"));
  EXPECT_TRUE(notes(load(disc_in_field, {"place.position=3,0,0"}), "leaves out the external field"));
  EXPECT_TRUE(notes(load(disc_in_field, {"place.position=30,0,0", "external.centre=30,0,0"}),
                    "in equilibrium with the external field"));
}

// No core can have radial orbits (An & Evans 2006, ApJ 642, 752).
TEST_F(JointEquilibrium, ANegativeDistributionFunctionNamesTheKey) {
  EXPECT_TRUE(notes(load(stars_in_halo, {joint, "component.stars.anisotropy=0.3"}),
                    "lower component.stars.anisotropy"));
  EXPECT_TRUE(is_refused([&] { load(stars_in_halo, {"component.stars.anisotropy_radius=0.03"}); },
                         {"negative distribution function", "raise component.stars.anisotropy_radius"}));
}

TEST_F(JointEquilibrium, KeysThatContradictEachOtherAreRefused) {
  const std::string halo = "generate = {model = 'nfw', count = 100, m200 = 100}";
  EXPECT_TRUE(is_refused([&] { load(halo); }, {"generate.m200", "units"}));
  EXPECT_TRUE(is_refused([&] { load(halo, {"units.length=1 kpc", "generate.radius=3"}); },
                         {"generate.radius", "m200"}));
  EXPECT_TRUE(is_refused([&] { load(disc_in_field, {"generate.thick_disc.height=9"}); },
                         {"generate.thick_disc.height"}));
  EXPECT_TRUE(is_refused([] { sim::load_scene("evrard", {joint}); }, {"does not apply to evrard"}));
}

TEST_F(JointEquilibrium, ComponentsShareTheScenesCountInProportion) {
  const sim::Scene scene = load(
      stars_in_halo, {"generate.count=1000", "component.halo.count=12000", "component.halo.radius=1 kpc"});
  EXPECT_EQ(sim::count_by_type(scene.particles), (sim::PerType<std::uint64_t>{0, 750, 0, 0, 250, 0}));
}

TEST_F(JointEquilibrium, CollidingGalaxiesSayThatTheyIgnoreAField) {
  const sim::Scene scene =
      sim::load_scene("galaxy-collision", {"generate.count=100", "external.point.mass=5"});
  EXPECT_EQ(std::ranges::count_if(scene.notes,
                                  [](const std::string& note) {
                                    return note.find("ignore the external field") != std::string::npos;
                                  }),
            1);
}

}  // namespace
}  // namespace starling::tests
