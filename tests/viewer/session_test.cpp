#include "app/viewer/session.hpp"

#include <gtest/gtest.h>

namespace starling::app {
namespace {

Session small_cluster() { return {sim::load_scene("plummer", {"generate.count=500"}), sim::Device::cpu}; }

TEST(Session, PlayingGivesTheStatesOfABatchRun) {
  Session session = small_cluster();
  for (int frame = 0; frame < 5; ++frame) session.play_frame(0.05);
  const std::uint64_t steps = session.simulation().report().step;
  EXPECT_GE(steps, 5);

  sim::Simulation batch(session.scene().particles, session.scene().settings, sim::Device::cpu);
  batch.advance({.steps = steps});
  EXPECT_EQ(session.simulation().snapshot().position, batch.snapshot().position);
}

TEST(Session, NewSofteningActsAtOnceAndIsNotCountedAsDrift) {
  Session session = small_cluster();
  const double potential = session.simulation().report().potential;
  sim::Settings settings = session.simulation().settings();
  settings.gravity.softening.fill(2);
  session.configure(settings);
  EXPECT_LT(session.simulation().report().potential / potential, 0.8);
  EXPECT_EQ(session.energy_drift(), 0);
}

TEST(Session, ResetKeepsTheSettings) {
  Session session = small_cluster();
  sim::Settings settings = session.simulation().settings();
  settings.time.max_step = 1e-5;
  session.configure(settings);
  session.step();
  session.reset();
  EXPECT_EQ(session.simulation().report().step, 0);
  session.step();
  EXPECT_NEAR(session.simulation().report().time, 1e-5, 1e-11);
}

TEST(Session, FailurePausesAndIsKeptUntilSomethingSucceeds) {
  sim::Scene scene = sim::load_scene("plummer", {"generate.count=500"});
  scene.particles.position[1] = scene.particles.position[0];
  Session session(scene, sim::Device::cpu);

  sim::Settings unsoftened = scene.settings;
  unsoftened.gravity.softening.fill(0);
  session.configure(unsoftened);
  EXPECT_FALSE(session.playing());
  EXPECT_NE(session.error(), "");

  session.reset();
  session.step();
  EXPECT_EQ(session.error(), "");
  EXPECT_EQ(session.simulation().report().step, 1);
}

}  // namespace
}  // namespace starling::app
