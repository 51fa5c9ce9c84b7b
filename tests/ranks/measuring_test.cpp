// Ranks must measure and draw their slices as one rank would the whole.
#include "render/output/picture.hpp"
#include "sim/generate/tools/random.hpp"
#include "sim/run/gathered_view.hpp"
#include "tests/cosmology/tables.hpp"
#include "tests/support/crews.hpp"

namespace starling::tests {
namespace {

using MeasuringSlices = OnDevice;
ON_BOTH_DEVICES(MeasuringSlices);

/// Clumps of dark matter and gas, of which one lies on a corner of the box and a string winds across it.
sim::Scene clumpy_box(bool is_periodic) {
  sim::Scene scene = sim::load_scene("uniform", {"generate.count=20000", "box.size=10", "box.periodic=true"});
  sim::Particles& particles = scene.particles;
  const std::vector<Vector3d> centres(particles.position.begin(), particles.position.begin() + 40);
  for (std::size_t i = 0; i < particles.size(); i += 2) {
    sim::Random random(5, i);
    const auto clump = static_cast<std::size_t>(40 * std::pow(random.uniform(), 2));
    particles.position[i] =
        (clump == 0 ? Vector3d{} : centres[clump]) + 0.3 * std::pow(random.uniform(), 2) * random.direction();
    if (clump == 1) particles.position[i] = {7 * random.uniform(), 5, 5};
    particles.velocity[i] = random.direction();
    particles.mass[i] *= 1 + random.uniform();
    if (i % 10 == 0) particles.type[i] = sim::ParticleType::gas;
  }
  if (!is_periodic) scene.settings.box = {};
  return scene;
}

void expect_same_table(Measurement kind, const sim::Scene& scene, sim::Device device, double rounding = 0,
                       const sim::detail::MeasureOptions& options = {}) {
  const Table one = measure(kind, {scene.particles, scene.settings, false, device}, options);
  ASSERT_GE(one.rows.size(), 3);
  for (const unsigned size : {2, 3, 7}) {
    on_ranks(size, [&](const Communicator& ranks) {
      const Table many =
          measure(kind, {slice_of(scene.particles, ranks), scene.settings, false, device}, options);
      if (!ranks.is_first()) return;
      ASSERT_EQ(many.rows.size(), one.rows.size());
      EXPECT_EQ(many.summary, one.summary);
      for (std::size_t row = 0; row < one.rows.size(); ++row) {
        for (std::size_t k = 0; k < one.names.size(); ++k) {
          if (std::isnan(one.rows[row][k]) && std::isnan(many.rows[row][k])) continue;
          ASSERT_NEAR(many.rows[row][k], one.rows[row][k], rounding * (1 + std::abs(one.rows[row][k])))
              << one.names[k] << ' ' << row;
        }
      }
    });
  }
}

TEST_P(MeasuringSlices, ComponentsAndSinksAreTheSameToTheBit) {
  sim::Scene scene = sim::load_scene("disc-galaxy", {"generate.count=20000"});
  for (const std::size_t i : {5, 9000, 19'999}) scene.particles.type[i] = sim::ParticleType::sink;
  expect_same_table(Measurement::components, scene, GetParam());
  expect_same_table(Measurement::sinks, scene, GetParam());
}

TEST_P(MeasuringSlices, SpectraHaveTheSameBits) {
  for (const int mesh : {8, 30})
    expect_same_table(Measurement::spectrum, clumpy_box(true), GetParam(), 0, {.mesh = mesh});
}

TEST_P(MeasuringSlices, SoHaveHaloesAcrossACornerAndAcrossSlabs) {
  for (const bool is_periodic : {true, false}) {
    for (const std::uint64_t least : {2, 20})
      expect_same_table(Measurement::haloes, clumpy_box(is_periodic), GetParam(), 0,
                        {.least_members = least});
  }
}

TEST_P(MeasuringSlices, ProfilesAgreeToRounding) {
  for (const bool is_periodic : {true, false})
    expect_same_table(Measurement::profile, clumpy_box(is_periodic), GetParam(), 1e-10);
}

TEST_P(MeasuringSlices, PicturesHaveTheSamePixels) {
  const std::vector<std::vector<std::string>> cases{
      {"gas-galaxy-collision", "picture.follow=centre"},
      {"gas-galaxy-collision", "picture.quantity=temperature"},
      {"galaxy-collision", "picture.quantity=speed", "picture.follow=1500"},
      {"sedov", "picture.slice=true"},
      {"cosmic-box"}};
  for (const std::vector<std::string>& words : cases) {
    std::vector<std::string> keys(words.begin() + 1, words.end());
    keys.emplace_back("generate.count=2000");
    const auto take = [&](const Communicator& ranks) {
      const sim::Scene scene = sim::load_scene(words.front(), keys, {.ranks = ranks});
      sim::Simulation simulation(scene.particles, scene.settings, GetParam());
      simulation.advance({.steps = 1});
      const std::vector<render::Pixel> picture =
          render::Photographer(scene.picture, scene.units, {96, 64}).take(simulation.view(), 1);
      return std::string(reinterpret_cast<const char*>(picture.data()), std::span(picture).size_bytes());
    };
    const std::string one = take({});
    on_ranks(3, [&](const Communicator& ranks) { EXPECT_TRUE(take(ranks) == one) << words.back(); });
  }
}

TEST_P(MeasuringSlices, AnOnlookerGetsASampleOfTheSameMass) {
  on_ranks(3, [&](const Communicator& ranks) {
    const sim::Scene scene = sim::load_scene("plummer", {"generate.count=4000"}, {.ranks = ranks});
    const sim::detail::GatheredView sample(sim::Simulation(scene.particles, scene.settings, GetParam()),
                                           1000);
    const sim::detail::ParticleView& view = sample.view;
    const double share = ranks.is_first() ? 1 : 0;
    // Four times the Poisson error.
    EXPECT_NEAR(view.count, share * 1000, share * 127);
    EXPECT_NEAR(view.units.mass * std::accumulate(view.mass, view.mass + view.count, 0.0), share,
                share * 0.127);
  });
}

}  // namespace
}  // namespace starling::tests
