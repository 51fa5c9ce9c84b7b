#include <cmath>

#include "sim/scene/keys/parameters.hpp"
#include "sim/scene/scene.hpp"
#include "tests/support/scratch.hpp"

namespace starling::tests {
namespace {

using Softening = sim::PerType<double>;

constexpr const char* small_plummer = "[generate]\nmodel = \"plummer\"\ncount = 10\n";

sim::Scene with_override(const std::string& text) {
  return sim::load_scene("plummer", {"generate.count=10", text});
}

sim::Scene with_lines(const std::string& lines, const std::vector<std::string>& overrides = {}) {
  const Scratch scratch;
  return sim::load_scene(scratch.write("scene.toml", small_plummer + lines), overrides);
}

testing::AssertionResult override_is_refused(const std::string& text, const std::string& cause) {
  return is_refused([&] { with_override(text); }, {"--set " + text, cause});
}

testing::AssertionResult lines_are_refused(const std::string& lines, const std::vector<std::string>& words) {
  return is_refused([&] { with_lines(lines); }, words);
}

TEST(SceneKeys, EachReachesItsOwnSetting) {
  const sim::Scene scene = with_lines(R"(
    [units]
    G = 2
    [gravity]
    softening = 0.5
    accuracy = 1e-4
    [gas]
    gamma = 1.4
    neighbours = 64
    viscosity = 1
    courant = 0.1
    [time]
    accuracy = 0.01
    max_step = 0.125
    end = 7
    [output]
    interval = 0.25
  )");
  const auto& [gravity, gas, time, box, external, sinks] = scene.settings;
  EXPECT_EQ(scene.name, "scene");
  EXPECT_EQ(scene.particles.size(), 10U);
  EXPECT_EQ(gravity.softening, (Softening{0.5, 0.5, 0.5, 0.5, 0.5, 0.5}));
  EXPECT_EQ(
      (std::vector{gravity.constant, gravity.accuracy, gas.gamma, gas.neighbours, gas.viscosity, gas.courant,
                   time.accuracy, time.max_step, scene.end_time.value(), scene.output.interval}),
      (std::vector<double>{2, 1e-4, 1.4, 64, 1, 0.1, 0.01, 0.125, 7, 0.25}));
  EXPECT_NEAR(scene.units.gravitational_constant(), 2, 1e-12);
}

TEST(SceneKeys, ThoseOfTheMethodBoxAndExternalFieldReachTheirOwnSettings) {
  const sim::Scene scene = with_lines(R"(
    [gravity]
    method = "Direct"
    [Time]
    LEVELS = 6
    [box]
    size = [1, 2, 3]
    periodic = [true, false, true]
    [external]
    centre = [4, 5, -6]
    uniform = [0, 0, -9.8]
    point = {mass = 1, radius = 2}
    hernquist = {mass = 3, radius = 4}
    nfw = {mass = 5, radius = 6}
    miyamoto_nagai = {mass = 7, radius = 8, height = 9}
  )");
  const auto& [gravity, gas, time, box, external, sinks] = scene.settings;
  EXPECT_EQ(gravity.method, sim::GravityMethod::direct);
  EXPECT_EQ(time.levels, 6U);
  EXPECT_EQ(box.periodic, (std::array{true, false, true}));
  EXPECT_EQ((std::vector{box.size, external.centre, external.uniform}),
            (std::vector<sim::Vector3d>{{1, 2, 3}, {4, 5, -6}, {0, 0, -9.8}}));
  EXPECT_EQ((std::vector{external.point.mass, external.point.radius, external.hernquist.mass,
                         external.hernquist.radius, external.nfw.mass, external.nfw.radius,
                         external.miyamoto_nagai.mass, external.miyamoto_nagai.radius,
                         external.miyamoto_nagai.height}),
            (std::vector<double>{1, 2, 3, 4, 5, 6, 7, 8, 9}));
}

TEST(SceneKeys, ABadChoiceOrVectorNamesWhatIsAllowed) {
  EXPECT_TRUE(override_is_refused("gravity.method=fmm", "tree, direct or none"));
  EXPECT_TRUE(lines_are_refused("[gravity]\nmethod = 1", {"scene.toml:5", "tree, direct or none"}));
  EXPECT_TRUE(override_is_refused("time.levels=25", "from 1 to 24"));
  EXPECT_TRUE(override_is_refused("box.periodic=true,false", "three"));
  EXPECT_TRUE(override_is_refused("box.periodic=true", "box.size"));
  EXPECT_TRUE(override_is_refused("external.uniform=-9.8", "three numbers"));
}

TEST(Scenes, TheUniformModelFillsAPeriodicBoxAndNoOther) {
  const std::vector<std::string> sized{"generate.count=1000", "box.size=10,20,40"};
  const sim::Scene open = sim::load_scene("uniform", sized);
  EXPECT_EQ(open.particles.position, sim::load_scene("uniform", {sized[0]}).particles.position);

  const sim::Scene periodic = sim::load_scene("uniform", {sized[0], sized[1], "box.periodic=true"});
  sim::Vector3d farthest{};
  for (const sim::Vector3d& position : periodic.particles.position) {
    farthest = maximum(farthest, position);
  }
  EXPECT_LT(length(farthest - sim::Vector3d{10, 20, 40}), 0.2);
  EXPECT_TRUE(periodic.notes.empty());
  EXPECT_NEAR(periodic.settings.gravity.softening[1] / open.settings.gravity.softening[1], 10, 1e-12);
}

TEST(SceneKeys, SofteningIsAListOrGoesByTypeName) {
  const Softening expected{0, 1, 0.4, 0, 0, 0};
  for (const char* lines :
       {"[gravity]\nsoftening = [0, 1, 0.4, 0, 0, 0]", "[gravity.softening]\nhalo = 1\ndisc = 0.4",
        "[gravity]\nsoftening = {disc = 0.4, halo = 1}"}) {
    EXPECT_EQ(with_lines(lines).settings.gravity.softening, expected) << lines;
  }
  for (const char* text : {"gravity.softening=0,1,0.4,0,0,0", "gravity.softening = [0, 1., .4, 0, 0, 0]"}) {
    EXPECT_EQ(with_override(text).settings.gravity.softening, expected) << text;
  }
}

TEST(SceneKeys, OverridesWinOverTheFileAndLaterOnesOverEarlier) {
  const sim::Scene scene =
      with_lines("[gravity]\nsoftening = 3", {"gravity.softening.gas=1", "gravity.softening.gas=2"});
  EXPECT_EQ(scene.settings.gravity.softening, (Softening{2, 3, 3, 3, 3, 3}));
  EXPECT_FALSE(scene.end_time);
}

TEST(SceneKeys, OverridesAreReadAsTypedInAShell) {
  EXPECT_EQ(with_override("generate.count=1e3").particles.size(), 1000U);
  EXPECT_EQ(with_override("generate.count=1_000").particles.size(), 1000U);
  for (const char* text : {"generate.model=evrard", "generate.model=Evrard", "generate.model=\"evrard\"",
                           "generate.model='evrard'"}) {
    EXPECT_EQ(with_override(text).particles.type.front(), sim::ParticleType::gas) << text;
  }
}

TEST(SceneKeys, AnUnknownKeyNamesItsLineAndTheNearestKey) {
  EXPECT_TRUE(lines_are_refused("[gravity]\nsoftning = 1", {"scene.toml:5", "nearest is gravity.softening"}));
  EXPECT_TRUE(lines_are_refused("gamma = 1.4", {"scene.toml:4", "generate.gamma", "nearest is gas.gamma"}));
  EXPECT_TRUE(override_is_refused("gravity.softening.disk=1", "nearest is gravity.softening.disc"));
  EXPECT_TRUE(override_is_refused("gas.neighbors=40", "nearest is gas.neighbours"));
  EXPECT_TRUE(override_is_refused("G=1", "nearest is units.G"));
}

TEST(SceneKeys, ABadValueNamesWhatIsAllowed) {
  EXPECT_TRUE(lines_are_refused("[gas]\nneighbours = 5", {"scene.toml:5", "from 16 to 512", "not 5"}));
  EXPECT_TRUE(lines_are_refused("[gas]\nneighbours = true", {"scene.toml:5", "from 16 to 512", "true"}));
  EXPECT_TRUE(lines_are_refused("[gravity]\nsoftening = [1, 2]", {"scene.toml:5", "six"}));
  EXPECT_TRUE(lines_are_refused("[gravity]\nsoftening = [1, \"a\"]", {"scene.toml:5", "six"}));
  EXPECT_TRUE(lines_are_refused("[time]\nend = inf", {"scene.toml:5", "finite"}));
  EXPECT_TRUE(lines_are_refused("[time\nend = 1", {"scene.toml:4"}));
  EXPECT_TRUE(override_is_refused("gravity.softening=-1", "0 or more"));
  EXPECT_TRUE(override_is_refused("gravity.softening=0,5", "six"));
  EXPECT_TRUE(override_is_refused("gravity.accuracy=nan", "from 1e-05 to 0.01"));
  EXPECT_TRUE(override_is_refused("gravity.accuracy=", "one number"));
  EXPECT_TRUE(override_is_refused("gravity.accuracy", "key=value"));
  EXPECT_TRUE(override_is_refused("time.end=2aeons", "\"2aeons\""));
  EXPECT_TRUE(override_is_refused("generate.count=2.5", "whole number"));
  EXPECT_TRUE(override_is_refused("generate.count=0", "from 1 to 536870912"));
  EXPECT_TRUE(override_is_refused("generate.count=1e12", "from 1 to 536870912"));
  EXPECT_TRUE(override_is_refused("generate.model=kong", "one of plummer"));
}

TEST(Scenes, NeedExactlyOneSourceOfParticles) {
  const Scratch scratch;
  const auto path = scratch.write("scene.toml", "time.end = 1");
  EXPECT_TRUE(is_refused([&] { sim::load_scene(path); }, {"scene.toml", "input.file or generate.model"}));
  EXPECT_TRUE(
      lines_are_refused("[input]\nfile = \"ics\"", {"scene.toml:2", "generate.model cannot be used"}));
  EXPECT_TRUE(is_refused([] { sim::load_scene("plumer"); }, {"plumer", "planet-disc, plummer"}));
  EXPECT_TRUE(is_refused([&] { sim::load_scene(scratch / "absent.toml"); }, {"absent.toml", "No such file"}));
}

TEST(Scenes, BuiltInOnesLoadWithAnEndAndASofteningThatFollowsTheCount) {
  ASSERT_EQ(sim::built_in_scene_names(), (std::vector<std::string>{"agora-disc",
                                                                   "bar",
                                                                   "cloud-collapse",
                                                                   "cosmic-box",
                                                                   "disc-galaxy",
                                                                   "dwarf",
                                                                   "evrard",
                                                                   "galaxy-collision",
                                                                   "gas-galaxy-collision",
                                                                   "glass",
                                                                   "gresho",
                                                                   "hernquist",
                                                                   "kelvin-helmholtz",
                                                                   "king",
                                                                   "moon-impact",
                                                                   "noh",
                                                                   "planet-disc",
                                                                   "plummer",
                                                                   "sedov",
                                                                   "sod",
                                                                   "sound-wave",
                                                                   "square",
                                                                   "starburst-merger",
                                                                   "stream",
                                                                   "tidal-disruption",
                                                                   "uniform"}));
  for (const std::string& name : sim::built_in_scene_names()) {
    const sim::Scene few = sim::load_scene(name, {"generate.count=100"});
    const sim::Scene more = sim::load_scene(name, {"generate.count=800"});
    EXPECT_GT(few.end_time.value_or(-INFINITY), few.particles.time) << name;
    if (name == "agora-disc") continue;  // the comparison prescribes its softening
    for (const sim::ParticleType type : few.particles.type) {
      const std::size_t index = sim::index_of(type);
      ASSERT_NEAR(few.settings.gravity.softening[index] / more.settings.gravity.softening[index], 2, 1e-12)
          << name;
    }
  }
}

TEST(Scenes, NeighboursSuitTheKernelUnlessGiven) {
  const auto neighbours = [](std::vector<std::string> keys) {
    keys.emplace_back("generate.count=10");
    return sim::load_scene("evrard", keys).settings.gas.neighbours;
  };
  EXPECT_EQ(neighbours({}), 50);
  EXPECT_EQ(neighbours({"gas.kernel=Wendland-C2"}), 100);
  EXPECT_EQ(neighbours({"gas.neighbours=64", "gas.kernel=wendland-c4"}), 64);
}

TEST(Parameters, LiveOnesReadAndWriteSettingsWithinTheirRange) {
  for (const sim::Parameter& parameter : sim::parameters()) {
    if (!parameter.live) {
      continue;
    }
    sim::SceneConfig config;
    const sim::Settings& settings = config.settings;
    const std::size_t last = parameter.read(settings).size() - 1;
    EXPECT_TRUE(parameter.range.contains(parameter.read(settings).at(last))) << parameter.key;
    const double value = parameter.range.lowest + (parameter.holds<double>() ? 1e-3 : 1);
    parameter.set(config, last, value);
    EXPECT_TRUE(is_refused([&] { parameter.set(config, last, -1); }, {parameter.allowed()}));
    EXPECT_EQ(parameter.read(settings).at(last), value) << parameter.key;
  }
}

}  // namespace
}  // namespace starling::tests
