#include <gtest/gtest.h>

#include "sim/scene/keys/assignment.hpp"
#include "sim/scene/labels.hpp"
#include "sim/units/unit_names.hpp"
#include "tests/support/scratch.hpp"

namespace starling::tests {
namespace {

using sim::detail::Followed;

constexpr const char* directed = R"(
[component.Host]
model = "disc-galaxy"
count = 50
[component.Moon]
model = "king"
count = 20
[picture]
follow = "MOON"
width = "500 pc"
[keyframe.10]
time = "1 Gyr"
azimuth = 720
[KeyFrame.2]
time = 0
centre = [1, 2, 3]
)";

std::string refusal_of_picture(const std::vector<std::string>& keys) {
  try {
    sim::load_scene("plummer", keys);
  } catch (const std::runtime_error& fault) {
    return fault.what();
  }
  return "";
}

TEST(PictureKeys, TakeUnitsAndNamesAndComeBackFromASnapshotAndADryRun) {
  const Scratch scratch;
  const sim::Scene scene = sim::load_scene(scratch.write("film.toml", directed));
  EXPECT_EQ(scene.picture.follow, (Followed{Followed::Kind::component, 1}));
  EXPECT_NEAR(scene.picture.width, 0.5, 1e-12);
  EXPECT_FALSE(scene.picture.has_centre);
  ASSERT_EQ(scene.picture.key_frames.size(), 2U);
  EXPECT_EQ(scene.picture.key_frames[0],
            (sim::detail::KeyFrame{.time = 0, .centre = sim::Vector3d{1, 2, 3}}));
  EXPECT_NEAR(scene.picture.key_frames[1].time, 1 / 0.97779, 1e-4);

  EXPECT_EQ(sim::load_scene(scratch.write("again.toml", sim::resolved_scene_text(scene))).picture,
            scene.picture);
  const std::string snapshot = scratch / "still.hdf5";
  sim::write_snapshot(snapshot, scene.particles, sim::snapshot_labels(scene, 0));
  EXPECT_EQ(sim::load_scene(snapshot).picture, scene.picture);
  const sim::PictureSettings other =
      sim::load_scene(snapshot, {"picture.follow=host", "keyframe.1.time=4"}).picture;
  EXPECT_EQ(other.follow, (Followed{Followed::Kind::component, 0}));
  EXPECT_EQ(other.key_frames.size(), 1U);
}

TEST(PictureKeys, AnIdKeepsAllItsDigits) {
  const Scratch scratch;
  const sim::Scene scene =
      sim::load_scene("plummer", {"generate.count=2", "picture.follow=18446744073709551557"});
  sim::write_snapshot(scratch / "a.hdf5", scene.particles, sim::snapshot_labels(scene, 0));
  EXPECT_EQ(sim::load_scene(scratch / "a.hdf5").picture.follow.number, 18446744073709551557U);
  const std::string top = "generate.model = 'plummer'\ngenerate.count = 2\npicture.follow = ";
  EXPECT_EQ(sim::load_scene(scratch.write("a.toml", top + "1234567890123")).picture.follow,
            (Followed{Followed::Kind::particle, 1234567890123}));
  EXPECT_THROW(sim::load_scene(scratch.write("b.toml", top + "9007199254740993")), std::runtime_error);
}

TEST(PictureKeys, FaultsAreNamed) {
  EXPECT_TRUE(mentions(refusal_of_picture({"picture.follow=moon"}), {"picture.follow", "centre", "moon"}));
  EXPECT_TRUE(mentions(refusal_of_picture({"keyframe.1.width=2"}), {"keyframe.1.time"}));
  EXPECT_TRUE(mentions(refusal_of_picture({"keyframe.time=2"}), {"[keyframe.1]"}));
  EXPECT_TRUE(mentions(refusal_of_picture({"keyframe.3.widht=2"}), {"keyframe.3.width"}));
  EXPECT_TRUE(mentions(refusal_of_picture({"keyframe.1.time=2", "keyframe.2.time=2"}), {"two key frames"}));
  EXPECT_TRUE(mentions(refusal_of_picture({"picture.coloured=stars", "picture.quantity=pressure"}),
                       {"picture.coloured", "pressure"}));
  EXPECT_TRUE(
      mentions(refusal_of_picture({"about.knobs=generate.mass, generate.raduis"}), {"generate.radius"}));
}

TEST(About, EachBuiltInSceneHasItsTwoLinesAndKnobsThatItHeeds) {
  for (const std::string& name : sim::built_in_scene_names()) {
    sim::SceneConfig config;
    sim::detail::assign(sim::detail::parse_toml_scene(sim::built_in_scene_text(name), name), config);
    EXPECT_FALSE(config.about.shows.empty() || config.about.to_try.empty() || config.about.knobs.empty())
        << name;
    if (config.model.empty()) continue;  // It has only named components.
    const sim::Model& model = *std::ranges::find(sim::models(), config.model, &sim::Model::name);
    for (const std::string& key : sim::detail::split_at_commas(config.about.knobs))
      EXPECT_TRUE(!key.starts_with("generate.") || model.heeds(key)) << name << " " << key;
  }
}

TEST(UnitNames, AreThoseThatPeopleSay) {
  using sim::detail::with_unit;
  namespace dimension = sim::dimension;
  EXPECT_EQ(with_unit(0.25, dimension::length, {}), "250 pc");
  EXPECT_EQ(with_unit(4, dimension::mass, sim::gadget_units), "4e+10 Msun");
  EXPECT_EQ(with_unit(0.01, dimension::density, {}), "0.1 Msun/pc³");
  EXPECT_EQ(with_unit(1e-14, dimension::density, sim::cgs_units), "1e-14 g/cm³");
  EXPECT_EQ(with_unit(1.874e4, dimension::velocity, sim::cgs_units), "0.1874 km/s");
  const sim::Units made_up = sim::Units::with_gravitational_constant(1);
  EXPECT_EQ(with_unit(2, dimension::pressure, made_up), "2 M/L/T²");
  EXPECT_EQ(with_unit(2, {}, made_up), "2");
}

}  // namespace
}  // namespace starling::tests
