#include "app/viewer/session/session.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numbers>

#include "app/viewer/panel/profile.hpp"
#include "tests/support/gpu.hpp"
#include "tests/support/scratch.hpp"

namespace starling::app {
namespace {

Session small_cluster(sim::Device device = sim::Device::cpu) {
  return {sim::load_scene("plummer", {"generate.count=500"}), device};
}

void change(Session& session, double sim::TimeSettings::* key, double value) {
  sim::Settings settings = session.status().settings;
  settings.time.*key = value;
  session.configure(settings);
}

void soften(Session& session, double softening) {
  sim::Settings settings = session.status().settings;
  settings.gravity.softening.fill(softening);
  session.configure(settings);
}

void expect_to_replay(Session& session, sim::Device device = sim::Device::cpu) {
  const tests::Scratch scratch;
  session.save(scratch / "saved", {.slice = true});
  const sim::Scene scene = sim::load_scene(scratch / "saved/scene.toml");
  EXPECT_TRUE(scene.picture.slice);
  sim::Playback batch(scene.particles, scene.settings, scene.changes, device);
  batch.advance({.steps = scene.end_step.value_or(0)});
  const sim::Particles live = session.simulation().snapshot();
  const sim::Particles again = batch.simulation().snapshot();
  EXPECT_EQ(live.time, again.time);
  EXPECT_TRUE(live.position == again.position && live.velocity == again.velocity &&
              live.internal_energy == again.internal_energy);
}

void play_with_everything(sim::Device device) {
  Session session = small_cluster(device);
  change(session, &sim::TimeSettings::accuracy, 0.1 / 3);
  session.play_frame(0.05);
  session.add({true, 0.5, {3, 0, 0}, {}});
  EXPECT_EQ(session.status().settings.time.levels, sim::automatic_levels);
  session.play_frame(0.05);
  soften(session, 0.3);
  soften(session, 0.2);
  session.step();
  session.keep();
  const SessionStatus kept = session.status();
  session.add({false, 0.1, {0, 3, 0}, {}});
  session.step();
  EXPECT_EQ(session.status().counts, (sim::PerType<std::uint64_t>{100, 500, 0, 0, 100, 0}));
  expect_to_replay(session, device);

  session.rewind();
  EXPECT_EQ(session.status().report.time, kept.report.time);
  EXPECT_EQ(session.status().counts, kept.counts);
  sim::Settings settings = session.status().settings;
  settings.time.levels = 3;
  settings.gravity.method = sim::GravityMethod::direct;
  session.configure(settings);
  session.step();
  EXPECT_EQ(session.status().report.step, kept.report.step + 1);
  EXPECT_FALSE(session.status().is_fault) << session.status().message;
  expect_to_replay(session, device);
}

TEST(Session, ASavedRunRepeatsToTheBit) { play_with_everything(sim::Device::cpu); }

TEST(Session, ASavedRunRepeatsToTheBitOnTheGpu) {
  SKIP_WITHOUT_GPU();
  play_with_everything(sim::Device::gpu);
}

TEST(Session, NewSofteningActsAtOnceAndIsNotCountedAsDrift) {
  Session session = small_cluster();
  const double potential = session.status().report.potential;
  soften(session, 2);
  EXPECT_LT(session.status().report.potential / potential, 0.8);
  EXPECT_EQ(session.status().history.energy_drift(session.status().report), 0);
}

TEST(Session, ResetKeepsTheSettings) {
  Session session = small_cluster();
  session.step();
  change(session, &sim::TimeSettings::max_step, 1e-5);
  session.reset();
  EXPECT_EQ(session.status().report.step, 0);
  session.step();
  EXPECT_NEAR(session.status().report.time, 1e-5, 1e-11);
  expect_to_replay(session);
}

TEST(Session, AFailedChangeLeavesTheLastGoodStateAndItsMessage) {
  sim::Scene scene = sim::load_scene("plummer", {"generate.count=500"});
  scene.particles.position[1] = scene.particles.position[0];
  scene.particles.velocity[1] = scene.particles.velocity[0];
  Session session(scene, sim::Device::cpu);
  change(session, &sim::TimeSettings::accuracy, 0.01);
  session.step();
  const sim::Particles good = session.simulation().snapshot();

  soften(session, 0);
  EXPECT_TRUE(session.status().is_fault);
  EXPECT_TRUE(tests::mentions(session.status().message, {"particles 1 and 2", "same point"}));
  EXPECT_EQ(session.simulation().snapshot().position, good.position);
  EXPECT_EQ(session.status().settings.time.accuracy, 0.01);
  session.step();
  EXPECT_EQ(session.status().message, "");
  EXPECT_EQ(session.status().report.step, 2);
}

TEST(Session, AnUnstableRunStopsOnAGoodStateThatCanBeSaved) {
  const tests::Scratch scratch;
  const auto head_on = scratch.write("pair.csv", "mass,x,y,z,vx,vy,vz\n1,0,0,0,0,0,0\n1,1,0,0,0,0,0\n");
  Session session(sim::load_scene(head_on, {"units.G=1"}), sim::Device::cpu);
  for (int frame = 0; frame < 20000 && !session.status().is_fault; ++frame) session.play_frame(0.05, 20);
  ASSERT_TRUE(tests::mentions(session.status().message, {"particle"}));
  EXPECT_GT(session.status().report.time, 0.3);
  EXPECT_TRUE(std::isfinite(session.status().report.total_energy()));
  expect_to_replay(session);
}

TEST(Session, ABadFileLeavesTheSceneAndARunsFolderCanBeScrubbed) {
  const tests::Scratch scratch;
  Session session = small_cluster();
  session.open(scratch.write("bad.dat", "no particles"), {});
  EXPECT_TRUE(tests::mentions(session.status().message, {"bad.dat"}));
  for (const char* name : {"snapshot_0000.hdf5", "snapshot_0001.hdf5"}) {
    session.step();
    session.save(scratch / "saved", {});
    std::filesystem::rename(scratch / "saved/final.hdf5", scratch / name);
  }
  const double last_time = session.status().report.time;
  session.open(scratch.folder(), {});
  EXPECT_EQ(session.status().snapshots.size(), 2U);
  EXPECT_LT(session.status().report.time, last_time);
  session.scrub_to(1);
  EXPECT_EQ(session.status().report.time, last_time);
}

TEST(Instruments, TheProfileOfAPlummerSphereIsPlummers) {
  const sim::Scene scene = sim::load_scene("plummer", {"generate.count=8000"});
  const sim::Simulation simulation(scene.particles, scene.settings, sim::Device::cpu);
  const std::vector<Shell> shells =
      radial_profile(render::make_renderer(simulation.view())->sample(simulation.view()), {}, 1);
  ASSERT_EQ(shells.size(), 24U);
  for (const Shell& shell : std::span(shells).subspan(8, 10)) {
    const double spread = 1 + shell.radius * shell.radius;
    EXPECT_NEAR(shell.density * std::pow(spread, 2.5) * 4 * std::numbers::pi / 3, 1, 0.25);
    EXPECT_NEAR(shell.dispersion * std::sqrt(6 * std::sqrt(spread)), 1, 0.1);
  }
}

TEST(Session, ShowsAComovingFileButDoesNotPlayIt) {
  const tests::Scratch scratch;
  Session session = small_cluster();
  session.save(scratch / "saved", {});
  session.open(scratch / "saved/final.hdf5", {"cosmology.comoving=true"});
  EXPECT_FALSE(session.status().is_fault || session.status().opens_playing());
  session.step();
  EXPECT_EQ(session.status().report.step, 0U);
  EXPECT_TRUE(tests::mentions(session.status().message, {"comoving"}));
}

}  // namespace
}  // namespace starling::app
