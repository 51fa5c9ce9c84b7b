#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "sim/generate/tools/populate.hpp"
#include "sim/math/rotation.hpp"
#include "sim/particles/types.hpp"
#include "sim/scene/labels.hpp"
#include "sim/scene/replay/playback.hpp"
#include "sim/scene/scene.hpp"
#include "tests/support/scratch.hpp"

namespace starling::tests {
namespace {

using sim::degree;
using sim::PhasePoint;
using sim::Vector3d;
using Words = std::vector<std::string>;

PhasePoint centre_of(const sim::Particles& particles, std::size_t first, std::size_t end) {
  PhasePoint sum;
  double mass = 0;
  for (std::size_t i = first; i < end; ++i) {
    sum = sum + particles.mass[i] * PhasePoint{particles.position[i], particles.velocity[i]};
    mass += particles.mass[i];
  }
  return (1 / mass) * sum;
}

class Components : public testing::Test {
 protected:
  static constexpr const char* pair = R"([component.zeta]
    model = "plummer"
    count = 30
    mass = 3
    [component.Alpha]
    model = "plummer"
    count = 30
  )";

  sim::Scene load(const std::string& text, const Words& overrides = {}) {
    return sim::load_scene(scratch.write("scene.toml", text), overrides);
  }

  testing::AssertionResult refuses(const std::string& text, const Words& words, const Words& overrides = {}) {
    return is_refused([&] { load(text, overrides); }, words);
  }

  /// Writes ten particles of a model at t = 7, and returns a component of that name which reads them.
  std::string saved(const std::string& name, const std::string& model, Words overrides = {}) {
    overrides.emplace_back("generate.count=10");
    sim::Scene scene = sim::load_scene(model, overrides);
    scene.particles.time = 7;
    std::iota(scene.particles.id.begin(), scene.particles.id.end(), 101);
    sim::write_snapshot(scratch / (name + ".hdf5"), scene.particles, sim::snapshot_labels(scene));
    return fmt::format("component.{0}.file = '{0}.hdf5'\n", name);
  }

  Scratch scratch;
};

TEST_F(Components, FollowInTheOrderWrittenWithTheirOwnSamplesTypesAndIds) {
  const sim::Scene scene = load(pair, {"component.ALPHA.type=Star", "component.alpha.radius=2"});
  std::vector<std::uint64_t> ids(60);
  std::iota(ids.begin(), ids.end(), 1);
  EXPECT_EQ(scene.particles.id, ids);
  EXPECT_TRUE(mentions(scene.notes.at(0), {"zeta has 1 to 30, alpha has 31 to 60"}));
  EXPECT_DOUBLE_EQ(scene.particles.mass[0], 0.1);
  EXPECT_EQ(scene.particles.type[30], sim::ParticleType::star);
  EXPECT_EQ(scene.settings.gravity.softening[4], 2 * scene.settings.gravity.softening[1]);

  const sim::Particles second =
      sim::load_scene("plummer", {"generate.count=30", "generate.seed=2"}).particles;
  EXPECT_EQ(scene.particles.position[30], 2.0 * second.position[0]);
  EXPECT_NE(load(pair, {"generate.seed=9"}).particles.position[0], scene.particles.position[0]);
}

TEST_F(Components, OfOneTypeShareTheSmallestSoftening) {
  const sim::Scene scene = load(pair, {"component.alpha.radius=0.5"});
  EXPECT_DOUBLE_EQ(scene.settings.gravity.softening[1], 0.01 * std::cbrt(1e5 / 30));
  EXPECT_TRUE(mentions(scene.notes.at(0), {"smallest", "gravity.softening.halo"}));
}

TEST_F(Components, AreTurnedAboutXThenYThenZAndMoved) {
  const sim::Particles before = sim::load_scene("plummer", {"generate.count=10"}).particles;
  const std::string file = saved("a", "plummer", {"place.position=5,5,5", "place.velocity=0,0,2"});
  const sim::Particles after =
      load(file, {"component.a.rotation=90,90,180", "component.a.position=1,2,3"}).particles;
  const auto turned = [](const Vector3d& a) { return Vector3d{-a.y, a.z, -a.x}; };
  for (std::size_t i = 0; i < before.size(); ++i) {
    EXPECT_LT(length(after.position[i] - turned(before.position[i]) - Vector3d{1, 2, 3}), 1e-12);
    EXPECT_LT(length(after.velocity[i] - turned(before.velocity[i]) - Vector3d{0, 0, 2}), 1e-12);
  }
}

TEST_F(Components, OnAnOrbitHaveItsElementsAndKeepTheCentreOfMass) {
  for (const double e : {0.6, 1.0, 2.5}) {
    const std::string orbit = fmt::format(
        "orbit = {{pericentre = 5, eccentricity = {}, separation = 12, inclination = 30, node = 70, argument "
        "= 40}}",
        e);
    const sim::Particles particles =
        load(pair + orbit, {"units.G=2", "component.zeta.velocity=1,0,0"}).particles;
    const auto [r, v] = centre_of(particles, 30, 60) - centre_of(particles, 0, 30);
    constexpr double mu = 2 * (3 + 1);
    const Vector3d h = cross(r, v);
    const Vector3d to_pericentre = (1 / mu) * cross(v, h) - (1 / length(r)) * r;
    const Vector3d to_node = cross({0, 0, 1}, h);
    EXPECT_NEAR(length(r), 12, 1e-10);
    EXPECT_LT(dot(r, v), 0);
    EXPECT_NEAR(length(to_pericentre), e, 1e-10);
    EXPECT_NEAR(dot(h, h) / (mu * (1 + e)), 5, 1e-10);
    EXPECT_NEAR(std::acos(h.z / length(h)), 30 * degree, 1e-10);
    EXPECT_NEAR(std::atan2(to_node.y, to_node.x), 70 * degree, 1e-10);
    EXPECT_NEAR(to_pericentre.z / e, std::sin(40 * degree) * std::sin(30 * degree), 1e-10);
    EXPECT_NEAR(dot(to_pericentre, to_node) / (e * length(to_node)), std::cos(40 * degree), 1e-10);

    const PhasePoint whole = centre_of(particles, 0, 60);
    EXPECT_LT(length(whole.position) + length(whole.velocity - Vector3d{1, 0, 0}), 1e-12);
  }
}

TEST_F(Components, OrbitTheExternalFieldWithItsOwnCircularSpeedAndTurningPoints) {
  const std::string tracer = R"(generate = {model = "plummer", count = 1, mass = 0}
    place.orbit.pericentre = 4
    [external]
    centre = [10, 0, 0]
    hernquist = {mass = 2, radius = 1}
  )";
  const sim::Particles circling = load(tracer + R"(point = {mass = 5, radius = 3}
    nfw = {mass = 7, radius = 4}
    miyamoto_nagai = {mass = 3, radius = 2, height = 1})")
                                      .particles;
  const double speed_squared = (2 * 4 / 25.0) + ((5 + 3) * 16 / 125.0) + (7 * (std::log(2) - 0.5) / 4);
  EXPECT_LT(length(circling.position[0] - Vector3d{14, 0, 0}), 1e-12);
  EXPECT_LT(length(circling.velocity[0] - Vector3d{0, std::sqrt(speed_squared), 0}), 1e-9);

  const sim::Particles falling = load(tracer, {"place.orbit.eccentricity=0.5"}).particles;
  EXPECT_LT(length(falling.position[0] - Vector3d{-2, 0, 0}), 1e-6);
  const double slowest = length(falling.velocity[0]);
  const double fastest = slowest * 12 / 4;
  EXPECT_NEAR((fastest * fastest / 2) - (2 / 5.0), (slowest * slowest / 2) - (2 / 13.0), 1e-12);
}

TEST_F(Components, FromFilesBringTheirUnitsSofteningAndGasButNotTheirRun) {
  const sim::Scene scene = load(saved("stars", "plummer", {"units.G=2", "gravity.softening=0.25"}) +
                                saved("gas", "evrard", {"units.G=2", "gas.gamma=1.4", "generate.mass=4"}) +
                                "component.more = {model = 'king', count = 5, type = 'sink'}");
  EXPECT_EQ(scene.settings.gravity.constant, 2);
  EXPECT_EQ(scene.settings.gravity.softening[1], 0.25);
  EXPECT_EQ(scene.settings.gas.gamma, 1.4);
  EXPECT_EQ(scene.particles.time, 0);
  EXPECT_FALSE(scene.end_time);
  EXPECT_EQ(scene.sources.size(), 3U);
  std::vector<double> energies(25);
  std::fill_n(energies.begin() + 10, 10, 4 * 0.05);
  EXPECT_EQ(scene.particles.internal_energy, energies);
  EXPECT_TRUE(mentions(scene.notes.at(0), {"more: ", "G = 2"}));
  EXPECT_TRUE(mentions(scene.notes.at(1), {"stars has 101 to 110, gas has 111 to 120, more has 121 to 125"}));
}

TEST_F(Components, CanJoinASnapshotWhichKeepsItsTimeAndSettings) {
  saved("run", "plummer", {"time.levels=3"});
  const sim::Scene scene =
      sim::load_scene(scratch / "run.hdf5", {"component.new.model=king", "component.new.count=5"});
  EXPECT_EQ(scene.particles.size(), 15U);
  EXPECT_EQ(scene.particles.time, 7);
  EXPECT_EQ(scene.settings.time.levels, 3U);
}

TEST_F(Components, ThatDisagreeOnUnitsOrGasAreRefused) {
  const std::string first = saved("a", "evrard");
  EXPECT_TRUE(refuses(first + saved("b", "plummer", {"units.G=2"}),
                      {"scene.toml:2", "component.b.file", "other units"}));
  EXPECT_TRUE(refuses(first + saved("b", "evrard", {"gas.gamma=1.4"}), {"scene.toml:2", "gas.gamma = 1.4"}));
  EXPECT_TRUE(refuses(first + "component.b.model = 'disc-galaxy'", {"scene.toml:2", "kpc", "units.G = 1"}));
}

TEST_F(Components, WithAMistakeAreRefusedByKeyAndLine) {
  const auto refused = [&](const char* lines, Words words) {
    words.emplace_back("scene.toml:8");
    return refuses(pair + std::string(lines), words);
  };
  EXPECT_TRUE(refused("radios = 1", {"nearest is component.alpha.radius"}));
  EXPECT_TRUE(refused("radius = 0", {"component.alpha.radius", "above 0"}));
  EXPECT_TRUE(refused("type = 'gas'", {"halo, disc, bulge, star or sink"}));
  EXPECT_TRUE(refused("w0 = 3", {"component.alpha.W0", "does not apply to plummer"}));
  EXPECT_TRUE(refused("position = 5", {"three numbers"}));
  EXPECT_TRUE(
      refused("position = [1, 2, 3]\norbit.pericentre = 1", {"position cannot be used with an orbit"}));
  EXPECT_TRUE(refused("orbit = {pericentre = 1, eccentricity = 1}", {"separation"}));
  EXPECT_TRUE(refused("orbit = {pericentre = 1, eccentricity = 0.5, separation = 4}", {"from 1 to 3"}));
  EXPECT_TRUE(refused("orbit = {pericentre = 1, around = 'external'}", {"something to orbit"}));
  EXPECT_TRUE(
      refuses(pair, {"component.alpha.orbit.pericentre is needed"}, {"component.alpha.orbit.node=1"}));
  EXPECT_TRUE(refuses(pair, {"--set", "component.alfa.model or .file"}, {"component.alfa.mass=1"}));
  EXPECT_TRUE(refuses(pair, {"--set", "generate.mass belongs to no component"}, {"generate.mass=5"}));
  EXPECT_TRUE(refuses("[[component]]\nmodel = 'king'", {"scene.toml:1", "[component.NAME]"}));
  EXPECT_TRUE(
      refuses("generate = {model = 'disc-galaxy', disc.radius = 0.1}", {"generate.disc.radius", "height"}));
}

TEST_F(Components, TheManualsExampleLoads) {
  const std::string manual = content_of(STARLING_SOURCE_DIR "/docs/scenes.md");
  const std::size_t start = manual.find("[component.galaxy]");
  const sim::Scene scene = load(manual.substr(start, manual.find("```", start) - start),
                                {"component.galaxy.count=100", "component.satellite.count=10"});
  EXPECT_EQ(sim::count_by_type(scene.particles), (sim::PerType<std::uint64_t>{0, 40, 50, 10, 10, 0}));
  EXPECT_TRUE(scene.units.is_galactic());
}

TEST(SceneNotes, ASampleTellsTheIdsOfTheWholeScene) {
  const sim::Scene scene = sim::load_scene(
      "plummer", {"generate.count=50000", "component.b.model=king", "component.b.count=30000"},
      {.only_samples = true});
  EXPECT_TRUE(mentions(scene.notes.at(1), {"1 to 50000", "50001 to 80000"}));
}

TEST(SceneKeys, AModelCannotBeComoving) {
  EXPECT_TRUE(is_refused([] { sim::load_scene("plummer", {"cosmology.comoving=true"}); }, {"only a file"}));
}

TEST(SceneNotes, AFieldInAPeriodicBoxJumpsAtTheFaces) {
  const sim::Scene scene = sim::load_scene(
      "uniform", {"generate.count=10", "box.size=1", "box.periodic=true", "external.point.mass=1"});
  EXPECT_TRUE(mentions(scene.notes.at(0), {"external", "faces"}));
}

TEST(ComponentTags, CountTheComponentsAndLastThroughSnapshotsAndAdditions) {
  const Scratch scratch;
  const sim::Scene pair = sim::load_scene(scratch.write("pair.toml", R"(
    component.stars = { model = "plummer", count = 30, type = "star" }
    component.gas = { model = "evrard", count = 20 })"));
  std::vector<double> tags(30, 0);
  tags.resize(50, 1);
  EXPECT_EQ(pair.particles.extra.at("component"), tags);
  EXPECT_TRUE(sim::load_scene("plummer", {"generate.count=30"}).particles.extra.empty());

  // A snapshot has the gas first.
  sim::write_snapshot(scratch / "pair.hdf5", pair.particles, sim::snapshot_labels(pair));
  const sim::Scene again = sim::load_scene(
      scratch / "pair.hdf5", {"change.1.step=0", "change.1.add=plummer", "change.1.generate.count=10"});
  std::ranges::reverse(tags);
  tags.resize(60, 2);
  const sim::Playback playback(again.particles, again.settings, again.changes, sim::Device::cpu);
  EXPECT_EQ(playback.simulation().snapshot().extra.at("component"), tags);
}

}  // namespace
}  // namespace starling::tests
