#include "app/viewer/session/draft.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numbers>

#include "app/viewer/session/session.hpp"

namespace starling::app {
namespace {

class Edited : public testing::Test {
 protected:
  Draft open(const std::string& name) {
    session.emplace(sim::load_scene(name, {"generate.count=400"}), sim::Device::cpu, 1e8);
    return Draft(*session->status().scene);
  }

  testing::AssertionResult starts(const Draft& draft) {
    session->edit(draft.keys());
    return testing::AssertionResult(!session->status().is_fault) << session->status().message;
  }

  std::optional<Session> session;
};

TEST_F(Edited, TheSketchedOrbitIsKeplersAndStartsWhereTheComponentsDo) {
  Draft draft = open("plummer");
  draft.add_component(0.5, 100);
  for (const char* name : {"", "satellite"}) draft.set(name, "generate.radius", {1e-3});
  draft.set("satellite", "place.orbit.pericentre", {0.5});
  draft.set("satellite", "place.orbit.eccentricity", {0.6});
  draft.set("satellite", "place.orbit.inclination", {40});
  ASSERT_TRUE(starts(draft));
  const auto paths = draft.orbits({});
  ASSERT_EQ(paths.size(), 2U);
  std::vector<double> distances(paths[0].size());
  for (std::size_t i = 0; i < paths[0].size(); ++i) distances[i] = length(paths[1][i] - paths[0][i]);
  EXPECT_NEAR(std::ranges::min(distances), 0.5, 0.005);
  EXPECT_NEAR(std::ranges::max(distances), 2, 0.02);
  for (const std::size_t i : {0, 1})
    EXPECT_LT(length(paths[i].front() - session->status().first_bodies[i].centre.position), 1e-9);
}

TEST_F(Edited, TheSketchedOrbitOfASmallSatelliteInsideAGalaxyIsTheOneThatItTakes) {
  Draft draft = open("disc-galaxy");
  draft.set("", "generate.count", {4000});
  draft.set("", "time.end", {0.15});
  draft.length = 10;
  draft.add_component(1e-3, 1);
  ASSERT_TRUE(starts(draft));
  const std::vector<sim::Vector3d> path = Draft(*session->status().scene).orbits({}).back();
  while (session->status().time < 0.15) session->step();
  const sim::Vector3d place = session->simulation().snapshot().position.back();
  // The halo's few particles give its pull to some 3%.
  EXPECT_LT(length(place - path.back()), 0.05 * length(place));
}

TEST_F(Edited, AnImpactsKnobsMakeItAnew) {
  Draft draft = open("moon-impact");
  const double spin = session->status().report.angular_momentum.z;
  draft.set("impactor", "place.impact.angle", {30});
  draft.set("impactor", "place.impact.speed", {2});
  EXPECT_TRUE(starts(draft));
  EXPECT_NEAR(session->status().report.angular_momentum.z / spin, std::numbers::sqrt2, 1e-4);
  EXPECT_NEAR(draft.config_of("impactor").request.mass, 7.943e23, 1e20);
  draft.set("impactor", "generate.mass", {draft.config_of("target").request.mass});
  EXPECT_TRUE(starts(draft));
  EXPECT_GT(session->status().report.angular_momentum.z / spin, 4);
}

TEST_F(Edited, AnEditBringsTheKeysThatDependOnItIntoLine) {
  Draft draft = open("king");
  draft.set("", "external.nfw.mass", {5});
  EXPECT_TRUE(starts(draft));
  draft.set_orbiting("", true);
  for (const double eccentricity : {1.5, 0.0, 0.9}) {
    draft.set("", "place.orbit.eccentricity", {eccentricity});
    EXPECT_TRUE(starts(draft));
  }
  draft.add_component(0.1, 100);
  for (const sim::Model& model : sim::models()) {
    draft.set_model("", model);
    if (!sim::detail::is_listed(model.name, " planet-disc gas-disc cloud-collapse planet star ") &&
        model.box == nullptr && !model.is_cosmic) {
      EXPECT_TRUE(starts(draft)) << model.name;
    }
  }
  draft.remove_component("");
  EXPECT_TRUE(starts(draft));
  EXPECT_EQ(session->status().census.size(), 100U);
}

TEST_F(Edited, LiveKeysSurviveAndARefusedEditLeavesTheRun) {
  Draft draft = open("galaxy-collision");
  sim::Settings settings = session->status().settings;
  settings.time.accuracy = 0.1;
  session->configure(settings);
  draft.set("", "generate.dark_matter", {0});
  draft.set("", "generate.encounter.mass_ratio", {0.25});
  ASSERT_TRUE(starts(draft));
  EXPECT_EQ(session->status().settings.time.accuracy, 0.1);
  EXPECT_EQ(session->status().census.counts[index_of(sim::ParticleType::halo)], 0U);
  EXPECT_NEAR(session->status().census.mass(), 5 * 1.25, 1e-9);

  draft.set("", "generate.gas", {0.2});
  draft.set("", "generate.encounter.impact", {0});
  ASSERT_TRUE(starts(draft));
  EXPECT_EQ(session->status().settings.gas.eos, sim::EquationOfState::isothermal);
  EXPECT_TRUE(
      std::ranges::any_of(draft.orbits({}).front(), [](const sim::Vector3d& place) { return place.x > 5; }));

  session->step();
  draft.set("", "generate.encounter.impact", {100});
  EXPECT_TRUE(draft.orbits({}).empty());
  EXPECT_FALSE(starts(draft));
  EXPECT_EQ(session->status().report.step, 1U);
}

TEST_F(Edited, AFieldHasItsOwnValuesAndAPresetsPartCanBeChanged) {
  Draft draft = open("stream");
  EXPECT_EQ(draft.config_of_field("field.bar.").field.pattern_speed, -40);
  EXPECT_NEAR(draft.config_of_field("field.halo.").field.radius, 16, 1e-9);
  EXPECT_EQ(draft.config_of_field("field.none.").field.kind, sim::FieldKind::none);
  const sim::Vector3d start = draft.orbits({}).at(0).front();
  const std::vector<std::string> keys =
      draft.keys_of_field(session->status().settings.external.fields.back());
  EXPECT_EQ(std::ranges::count(keys, "field.halo.axes"), 1);
  EXPECT_EQ(std::ranges::count(keys, "field.halo.height"), 0);

  draft.set("", "field.halo.axes", {1, 1, 0.8});
  draft.set("", "field.bar.pattern_speed", {-55});
  ASSERT_TRUE(starts(draft));
  const std::vector<sim::ExternalField> made = session->status().settings.external.fields;
  EXPECT_EQ(made.front().pattern_speed, -55);
  EXPECT_EQ(made.back().axes.z, 0.8);
  EXPECT_GT(length(Draft(*session->status().scene).orbits({}).at(0).front() - start), 1);
}

TEST(Encounter, TheGalaxiesStartAsFarApartAndAsFastAsAsked) {
  const sim::Particles particles =
      sim::load_scene(
          "galaxy-collision",
          {"generate.count=20000", "generate.dark_matter=false", "generate.encounter.mass_ratio=0.25",
           "generate.encounter.separation=500", "generate.encounter.impact=300", "generate.encounter.speed=2",
           "generate.encounter.first_tilt=180"})
          .particles;
  sim::Particles tagged = particles;
  tagged.extra["component"].assign(20000, 1);
  std::fill_n(tagged.extra["component"].begin(), 16000, 0);
  const std::vector<sim::Body> galaxies = Census::of(tagged).components;
  EXPECT_NEAR(galaxies[1].mass / galaxies[0].mass, 0.25, 1e-9);
  const sim::PhasePoint apart = galaxies[1].centre - galaxies[0].centre;
  EXPECT_LT(length(apart.position - sim::Vector3d{400, 300, 0}), 0.3);
  EXPECT_NEAR(-apart.velocity.x, 2 * std::sqrt(2 * 43009.17 * 6.25 / 500),
              5);  // the sample's mean has an error of 1.6
  double spin = 0;
  for (std::size_t i = 0; i < 16000; ++i)
    spin += cross(particles.position[i] - galaxies[0].centre.position,
                  particles.velocity[i] - galaxies[0].centre.velocity)
                .z;
  EXPECT_LT(spin / 16000, -500);
}

}  // namespace
}  // namespace starling::app
