// The keys of external fields, their presets, and looking back.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

#include "sim/gravity/external/fields.hpp"
#include "sim/io/field_table_file.hpp"
#include "sim/scene/labels.hpp"
#include "sim/scene/scene.hpp"
#include "tests/support/scratch.hpp"

namespace starling::tests {
namespace {

using sim::Vector3d;
using Words = std::vector<std::string>;

Vector3d pull_at(const sim::Scene& scene, const Vector3d& position, double time = 0) {
  sim::detail::ExternalFields fields(scene.settings.external, scene.settings.gravity.constant);
  return fields.at(time).at(position).acceleration;
}

class FieldKeys : public testing::Test {
 protected:
  sim::Scene load(const std::string& text) {
    return sim::load_scene(scratch.write("scene.toml", "generate = {model = 'plummer', count = 10}\n" + text),
                           Words{});
  }

  testing::AssertionResult refuses(const std::string& text, const Words& words) {
    return is_refused([&] { load(text); }, words);
  }

  sim::Scene through_snapshot(const sim::Scene& scene, const Words& overrides = {}) {
    sim::write_snapshot(scratch / "saved.hdf5", scene.particles, sim::snapshot_labels(scene));
    return sim::load_scene(scratch / "saved.hdf5", overrides);
  }

  Scratch scratch;
};

TEST_F(FieldKeys, ThePresetTurnsAt220KilometresASecondAndItsPartsCanBeChanged) {
  const auto speed = [&](const std::string& more) {
    return std::sqrt(-8 * pull_at(load("external.preset = 'mw-potential-2014'\n" + more), {8, 0, 0}).x);
  };
  EXPECT_NEAR(speed(""), 220, 1e-9);
  EXPECT_NEAR(speed("field.Halo.kind = 'none'"), 220 * std::sqrt(0.65), 1e-9);
}

TEST_F(FieldKeys, SeveralOfAKindAddUpWithTheShortKeys) {
  const sim::Scene scene = load(R"(external.point.mass = 4
    field.a = {kind = "point", mass = 1, position = [3, 0, 0]}
    field.b = {kind = "point", mass = 2, position = [2, 0, 0], velocity = [0, 1, 0]})");
  EXPECT_LT(length(pull_at(scene, {2, 0, 0}, 1) - Vector3d{1 - 1, 2, 0}), 1e-12);
}

TEST_F(FieldKeys, APatternSpeedTakesAUnit) {
  const sim::Scene scene = load(R"(external.preset = "mw-potential-2014"
    field.halo.pattern_speed = "0.04 km/s/pc")");
  EXPECT_NEAR(scene.settings.external.fields.back().pattern_speed, 40, 1e-9);
}

TEST_F(FieldKeys, ASnapshotKeepsThemAllEvenALongPath) {
  std::vector<int> numbers(1200);
  std::iota(numbers.begin(), numbers.end(), 0);
  const sim::Scene scene = load(fmt::format(R"(external.preset = "mw-lmc"
    field.halo = {{axes = [1, 0.9, 0.7], rotation = [10, 20, 30], growth_times = [0, 1], growth = [0.5, 1]}}
    field.clump = {{kind = "isochrone", mass = 1, radius = 1, path_times = {}, path = {}}})",
                                            std::span(numbers).first(400), numbers));
  const sim::Scene again = through_snapshot(scene);
  EXPECT_EQ(again.settings.external.fields.size(), 5);
  EXPECT_EQ(pull_at(again, {3, 4, 5}, 0.3), pull_at(scene, {3, 4, 5}, 0.3));
}

TEST_F(FieldKeys, ASnapshotAsksForItsTableAgain) {
  std::vector<double> potential(64);
  std::iota(potential.begin(), potential.end(), 0);
  sim::detail::write_field_table(scratch / "table.hdf5", {{8, 1, 8}, 5, 1, potential});
  const sim::Scene scene = load("field.own = {kind = 'table', file = 'table.hdf5'}");
  EXPECT_TRUE(is_refused([&] { through_snapshot(scene); }, {"field.own", "file"}));
  const sim::Scene again = through_snapshot(scene, {"field.own.file=" + (scratch / "table.hdf5").string()});
  EXPECT_EQ(pull_at(again, {1, 2, 3}), pull_at(scene, {1, 2, 3}));
}

TEST_F(FieldKeys, MistakesAreNamed) {
  EXPECT_TRUE(refuses("field.kind = 'nfw'", {"[field.halo]"}));
  EXPECT_TRUE(refuses("field.a.mass = 1", {"field.a needs a kind"}));
  EXPECT_TRUE(refuses("field.a = {kind = 'nfw', mas = 1}", {"field.a.mass"}));
  EXPECT_TRUE(refuses("field.a = {kind = 'nfw', mass = 1}", {"field.a needs a radius"}));
  EXPECT_TRUE(refuses("field.a = {kind = 'nfw', radius = 1}", {"field.a needs a mass"}));
  EXPECT_TRUE(refuses("field.a = {kind = 'nfw', m200 = 1}", {"concentration"}));
  EXPECT_TRUE(refuses("field.a = {kind = 'point', mass = 1, height = 1}", {"takes no height"}));
  EXPECT_TRUE(
      refuses("field.a = {kind = 'point', mass = 1, path_times = [0, 1], path = [0, 0, 0]}", {"path"}));
  EXPECT_TRUE(
      refuses("field.a = {kind = 'point', mass = 1, growth_times = [1, 0], growth = [0, 1]}", {"rising"}));
  EXPECT_TRUE(refuses("field.a = {kind = 'table', file = 'absent.hdf5'}", {"absent.hdf5"}));
  EXPECT_TRUE(refuses("place.look_back = 1", {"needs an external field"}));
}

TEST_F(FieldKeys, LookingBackAQuarterOrbitStartsThereAndEndsToday) {
  const sim::Scene scene = load(R"(external.point.mass = 1e6
    place = {position = [100, 0, 0], velocity = [0, 100, 0], look_back = 1.5707963267948966})");
  const auto& positions = scene.particles.position;
  EXPECT_LT(
      length(0.1 * std::accumulate(positions.begin(), positions.end(), Vector3d{}) - Vector3d{0, -100, 0}),
      1e-5);
  EXPECT_DOUBLE_EQ(scene.particles.time, -std::numbers::pi / 2);
  EXPECT_EQ(scene.end_time, 0);
}

}  // namespace
}  // namespace starling::tests
