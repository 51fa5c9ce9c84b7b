#include <fmt/format.h>

#include "sim/scene/labels.hpp"
#include "sim/scene/replay/resuming.hpp"
#include "sim/scene/scene.hpp"
#include "sim/units/unit_names.hpp"
#include "tests/io/sample_files.hpp"
#include "tests/support/quick_scenes.hpp"

namespace starling::tests {
namespace {

TEST(SceneUnits, QuantitiesAreConvertedInFilesAndOverrides) {
  const Scratch scratch;
  const auto path = scratch.write("scene.toml", R"(
    generate = {model = "disc-galaxy", count = 100, disc.mass = "4e10 Msun"}
    gravity.softening.disc = "500 pc"
    time.end = "2 Gyr"
    external.centre = ["1 Mpc", 2, "3 kpc"])");
  const sim::Scene scene = sim::load_scene(path, {"output.interval=100 Myr"});
  EXPECT_DOUBLE_EQ(scene.settings.gravity.softening[2], 0.5);
  EXPECT_NEAR(scene.end_time.value_or(0), 2 / 0.977792, 1e-5);
  EXPECT_NEAR(scene.output.interval, 0.1 / 0.977792, 1e-6);
  EXPECT_NEAR(length(scene.settings.external.centre - sim::Vector3d{1000, 2, 3}), 0, 1e-9);
  EXPECT_NEAR(scene.particles.mass.at(0) /
                  sim::load_scene("disc-galaxy", {"generate.count=100"}).particles.mass.at(0),
              1, 1e-12);
}

TEST(SceneUnits, ChosenOnesGiveG) {
  const sim::Scene scene = sim::load_scene(
      "plummer", {"generate.count=10", "units.length=1 pc", "units.mass=1 Msun", "units.velocity=1 km/s",
                  "generate.mass=1e5 Msun", "gravity.softening=0.001 kpc"});
  EXPECT_NEAR(scene.settings.gravity.constant / 4.301e-3, 1, 1e-3);
  EXPECT_DOUBLE_EQ(scene.particles.mass.at(0), 1e4);
  EXPECT_DOUBLE_EQ(scene.settings.gravity.softening[1], 1);
}

TEST(SceneUnits, ChosenOnesThatLookMadeUpOutliveASnapshot) {
  const Scratch scratch;
  for (const bool are_chosen : {false, true}) {
    const sim::Scene scene = sim::load_scene(
        "evrard", {"generate.count=100", are_chosen ? "units.mass=2.325e5 Msun" : "units.G=1"});
    sim::write_snapshot(scratch / "gas.hdf5", scene.particles, sim::snapshot_labels(scene));
    const sim::Scene again = sim::load_scene(scratch / "gas.hdf5");
    EXPECT_EQ(again.has_units, are_chosen);
    for (const sim::Units& units : {scene.units, again.units})
      EXPECT_EQ(sim::detail::with_unit(2, sim::dimension::length, units), are_chosen ? "2 kpc" : "2 L");
  }
}

TEST(SceneUnits, OneOfTheWrongKindOrUnknownIsRefusedByKey) {
  for (const std::string key : {"gravity.softening=2 Gyr", "time.end=2 furlongs", "gas.gamma=2 kpc"}) {
    EXPECT_TRUE(is_refused([&] { sim::load_scene("plummer", {key}); }, {key.substr(0, key.find('='))}));
  }
}

TEST(SceneUnits, ATipsyTemperatureIsAnEnergyUnlessAMolecularWeightIsGiven) {
  const Scratch scratch;
  const auto path = scratch.write("ics", tipsy_file(std::endian::big));
  const sim::Scene plain = sim::load_scene(path);
  EXPECT_EQ(plain.settings.gravity.constant, 1);
  EXPECT_EQ(plain.particles.internal_energy.at(0), 9);
  EXPECT_TRUE(mentions(plain.notes.at(0), {"temperature", "input.molecular_weight"}));

  const sim::Scene in_kelvin = sim::load_scene(path, {"input.molecular_weight=0.6", "units.length=1 kpc",
                                                      "units.mass=1e10 Msun", "units.velocity=1 km/s"});
  const double joules_per_kilogram = 1.5 * 1.380649e-23 * 9 / (0.6 * 1.672622e-27);
  EXPECT_NEAR(in_kelvin.particles.internal_energy.at(0) / (joules_per_kilogram / 1e6), 1, 1e-6);
}

TEST(ResolvedScene, OfEveryBuiltInOneGivesTheSameParticlesAndSettingsAndItsSizeIsKnownBeforehand) {
  const Scratch scratch;
  for (const std::string& name : sim::built_in_scene_names()) {
    SCOPED_TRACE(name);
    sim::RunSize foreseen;
    const sim::Scene scene =
        sim::load_scene(name, quick_keys(name, 2000),
                        {.check_size = [&](sim::RunSize size, const sim::Scene&) { foreseen = size; }});
    EXPECT_NEAR(static_cast<double>(foreseen.particles) / static_cast<double>(scene.particles.size()), 1,
                0.35);
    EXPECT_EQ(foreseen.has_gas, !scene.particles.internal_energy.empty());

    const sim::Scene again = sim::load_scene(scratch.write("again.toml", sim::resolved_scene_text(scene)));
    expect_same_particles(again.particles, scene.particles);
    EXPECT_EQ(sim::lasting_keys(again), sim::lasting_keys(scene));
  }
}

TEST(SceneLimits, AFileThatIsTooLargeOrTooDeepIsRefused) {
  const Scratch scratch;
  const auto refused = [&](const std::string& text, const char* cause) {
    return is_refused([&] { sim::load_scene(scratch.write("scene.toml", text)); }, {"scene.toml", cause});
  };
  std::string dotted;
  for (int level = 0; level < 100'000; ++level) dotted += "a.";
  EXPECT_TRUE(refused(std::string(1'000'001, '#'), "1 MB"));
  EXPECT_TRUE(refused("a = " + std::string(100'000, '['), "256"));
  EXPECT_TRUE(refused(dotted + "a = 1", "256"));
}

double constant_in(const std::string& length, const std::string& mass, const std::string& velocity) {
  return sim::load_scene("plummer", {"generate.count=1", "units.length=" + length, "units.mass=" + mass,
                                     "units.velocity=" + velocity})
      .settings.gravity.constant;
}

TEST(SceneUnits, AllGiveTheSunsGm) {
  // The square of Gauss's constant, per Julian year.
  EXPECT_NEAR(constant_in("1 au", "1 Msun", "1 au/yr") / std::pow(0.01720209895 * 365.25, 2), 1, 1e-9);
  EXPECT_DOUBLE_EQ(constant_in("1 kpc", "1e10 Msun", "1 km/s"),
                   10 * constant_in("1 kpc", "1e9 Msun", "1 km/s"));
  EXPECT_DOUBLE_EQ(constant_in("1 kpc", "1e10 Msun", "1 km/s"),
                   sim::load_scene("disc-galaxy", {"generate.count=100"}).settings.gravity.constant);
}

TEST(SceneUnits, AnyTwoWithGGiveTheThirdAndThreeMustAgreeWithIt) {
  const std::vector<std::string> all{
      "units.length=1 pc", "units.mass=1e4 Msun", "units.velocity=6.558138 km/s",
      "units.G=1",         "generate.count=1",    "time.end=10 Myr"};
  for (std::ptrdiff_t left_out = 0; left_out < 4; ++left_out) {
    std::vector<std::string> keys = all;
    keys.erase(keys.begin() + left_out);
    const sim::Scene scene = sim::load_scene("plummer", keys);
    EXPECT_NEAR(scene.end_time.value_or(0), 67.0709, 1e-3);
    EXPECT_NEAR(scene.units.gravitational_constant(), 1, 1e-6);
  }
  std::vector<std::string> keys = all;
  keys.emplace_back("units.velocity=1 km/s");
  EXPECT_TRUE(
      is_refused([&] { sim::load_scene("plummer", keys); }, {"units.velocity", "contradicts units.G = 1"}));
}

TEST(SceneUnits, TipsysGCompletesItsUnits) {
  const Scratch scratch;
  const sim::Scene scene = sim::load_scene(scratch.write("ics", tipsy_file(std::endian::big)),
                                           {"units.length=1 pc", "units.mass=1e4 Msun"});
  EXPECT_EQ(scene.settings.gravity.constant, 1);
  EXPECT_NEAR(scene.units.velocity, 6.558138e5, 1);
}

TEST(SceneUnits, AQuantityInASceneThatHasNoneGetsANote) {
  EXPECT_TRUE(mentions(sim::load_scene("plummer", {"generate.count=1", "time.end=100 yr"}).notes.at(0),
                       {"made-up", "units.length"}));
  EXPECT_TRUE(is_refused([] { sim::load_scene("plummer", {"gravity.softening=1 mpc"}); }, {"1e-3 pc"}));
}

TEST(RunIdentity, AllowsForTheConstantsOfTheFirstRelease) {
  const auto difference = [](const char* mass) {
    return sim::RunIdentity("disc-galaxy", {fmt::format("generate.disc.mass={}", mass), "units.length=1 kpc"})
        .difference_from("the scene disc-galaxy\ngenerate.disc.mass = 4.0221\nunits.length = 3.085678e+21\n",
                         0);
  };
  EXPECT_EQ(difference("8e43 g"), "");
  EXPECT_EQ(difference("8.1e43 g"), "has generate.disc.mass = 4.0221");
}

TEST(SceneUnits, AFilesOwnMayStandBesideAnotherGWithANote) {
  const Scratch scratch;
  const auto path =
      scratch.write("ics", "m [g],x [cm],y [cm],z [cm],vx [cm/s],vy [cm/s],vz [cm/s],id\n1,0,0,0,0,0,0,1\n");
  const sim::Scene scene =
      sim::load_scene(path, {"units.G=1", "units.length=1", "units.mass=1", "units.velocity=1"});
  EXPECT_EQ(scene.settings.gravity.constant, 1);
  EXPECT_TRUE(mentions(scene.notes.at(0), {"G = 1 is not", "only label"}));
  EXPECT_EQ(sim::load_scene(scratch.write("again.toml", sim::resolved_scene_text(scene))).units,
            sim::cgs_units);
}

}  // namespace
}  // namespace starling::tests
