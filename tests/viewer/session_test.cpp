#include "app/viewer/session/session.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>
#include <thread>

#include "app/viewer/panel/plots.hpp"
#include "app/viewer/session/onlooker.hpp"
#include "app/viewer/session/runner.hpp"
#include "render/renderer.hpp"
#include "sim/io/snapshot.hpp"
#include "sim/scene/labels.hpp"
#include "tests/support/gpu.hpp"
#include "tests/support/scratch.hpp"

namespace starling::app {
namespace {

Session small_cluster(sim::Device device = sim::Device::cpu) {
  return {sim::load_scene("plummer", {"generate.count=500"}), device, 1e8};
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
  session.add({Newcomer::Kind::cloud, 0.1, 0.5, {3, 0, 0}, {-1, 0, 0}});
  EXPECT_EQ(session.status().settings.time.levels, sim::automatic_levels);
  session.play_frame(0.05);
  soften(session, 0.3);
  soften(session, 0.2);
  session.step();
  session.keep();
  const SessionStatus kept = session.status();
  session.add({Newcomer::Kind::cluster, 0.05, 0.1, {0, 3, 0}, {0, -1, 0}});
  session.step();
  EXPECT_EQ(session.status().census.counts, (sim::PerType<std::uint64_t>{100, 500, 0, 0, 100, 0}));
  expect_to_replay(session, device);

  session.rewind();
  EXPECT_EQ(session.status().report.time, kept.report.time);
  EXPECT_EQ(session.status().census.counts, kept.census.counts);
  sim::Settings settings = session.status().settings;
  settings.time.levels = 3;
  settings.gravity.method = sim::GravityMethod::direct;
  session.configure(settings);
  session.step();
  EXPECT_EQ(session.status().report.step, kept.report.step + 1);
  EXPECT_FALSE(session.status().is_fault) << session.status().message;
  expect_to_replay(session, device);
}

TEST(Session, AnExpandingBoxPausesWithinAStepOfToday) {
  Runner runner(sim::load_scene("cosmic-box", {"generate.count=64", "generate.redshift=1"}), sim::Device::cpu,
                1e8);
  runner.set_seen(true);
  runner.speed = 100;
  while (runner.is_playing() && runner.status().time < 2) {
    runner.resume(0.01);
    while (!runner.collect()) std::this_thread::yield();
  }
  EXPECT_GE(runner.status().time, 1);
  EXPECT_LT(runner.status().time - runner.status().report.time_step, 1);
}

TEST(Session, ASavedRunRepeatsToTheBit) { play_with_everything(sim::Device::cpu); }

TEST(Session, ASavedRunRepeatsToTheBitOnTheGpu) {
  SKIP_WITHOUT_GPU();
  play_with_everything(sim::Device::gpu);
}

void go_to(Session& session, std::uint64_t step) {
  session.scrub_to(static_cast<double>(step));
  while (session.status().is_seeking) session.seek();
  ASSERT_EQ(session.status().report.step, step) << session.status().message;
}

/// Marks are left by the clock.
void step_and_leave_a_mark(Session& session) {
  const double step = session.status().span.now;
  while (session.status().span.marks.back() <= step) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    session.step();
  }
}

void wander_through_time(sim::Device device, unsigned seed) {
  Session session = small_cluster(device);
  std::mt19937 random(seed);
  // On arriving at a step, before any change there.
  std::map<std::uint64_t, std::vector<sim::Vector3d>> seen;
  const auto step = [&] { return session.status().report.step; };
  const auto branch = [&] { seen.erase(seen.upper_bound(step()), seen.end()); };
  for (int move = 0; move < 40; ++move) {
    switch (random() % 10) {
      case 0:
        soften(session, 0.05 + (0.01 * move));
        branch();
        break;
      case 1:
        session.add({static_cast<Newcomer::Kind>(random() % 5), 0.02, 0.3, {2, 0.1 * move, 0}, {-1, 0, 0}});
        branch();
        break;
      case 2:
        session.keep();
        break;
      case 3:
        session.rewind();
        seen.clear();
        break;
      case 4:
      case 5:
        go_to(session, random() % (static_cast<std::uint64_t>(session.status().span.last) + 1));
        break;
      case 6:
        step_and_leave_a_mark(session);
        break;
      default:
        session.step();
    }
    ASSERT_FALSE(session.status().is_fault) << session.status().message;
    std::vector<sim::Vector3d> cluster = session.simulation().snapshot().position;
    cluster.resize(500);
    EXPECT_TRUE(seen.try_emplace(step(), cluster).first->second == cluster) << "move " << move;
    if (move % 10 == 9) expect_to_replay(session, device);
  }
}

TEST(Timeline, GoingBackAndBranchingAtRandomRepeatsToTheBit) {
  for (const unsigned seed : {1, 2, 3}) wander_through_time(sim::Device::cpu, seed);
}

TEST(Timeline, GoingBackAndBranchingAtRandomRepeatsToTheBitOnTheGpu) {
  SKIP_WITHOUT_GPU();
  for (const unsigned seed : {1, 2}) wander_through_time(sim::Device::gpu, seed);
}

TEST(Timeline, ItKeepsWithinItsBudgetAndItsMarksStaySpread) {
  const sim::Scene scene = sim::load_scene("plummer", {"generate.count=100"});
  sim::Simulation simulation(scene.particles, scene.settings, sim::Device::cpu);
  const double budget = 10.5 * Mark(simulation, {}, {}, {}).bytes;
  Timeline timeline(budget);
  for (int step = 0; step <= 300; ++step) {
    timeline.add({simulation, {}, {}, {}});
    EXPECT_LE(timeline.bytes(), budget);
    simulation.advance({.steps = 1});
  }
  EXPECT_EQ(timeline.marks().size(), 10U);
  EXPECT_EQ(timeline.before(300).step, 300U);
  // Merging two gaps can at most double an even one.
  for (std::uint64_t step = 0; step < 300; ++step) EXPECT_LE(step - timeline.before(step).step, 2 * 300 / 8);
}

TEST(Session, ThrownThingsHaveTheirMassPlaceAndVelocityInAnyUnits) {
  for (const auto& [name, length_unit, mass_unit] :
       {std::tuple{"evrard", 1.0, 1.0}, {"disc-galaxy", 10.0, 30.0}, {"cloud-collapse", 3e16, 2e33}}) {
    Session session(sim::load_scene(name, {"generate.count=500"}), sim::Device::cpu, 0);
    for (std::size_t kind = 0; kind < newcomers.size(); ++kind) {
      const double speed = std::sqrt(session.status().settings.gravity.constant * mass_unit / length_unit);
      const Newcomer newcomer{static_cast<Newcomer::Kind>(kind),
                              0.1 * mass_unit,
                              0.1 * length_unit,
                              {3 * length_unit, length_unit * static_cast<double>(kind), 0},
                              {-speed, 0, 0}};
      session.add(newcomer);
      ASSERT_FALSE(session.status().is_fault) << session.status().message;
      const sim::Body body = session.status().census.components.at(kind + 1);
      EXPECT_NEAR(body.mass / newcomer.mass, 1, 1e-9);
      EXPECT_LT(length(body.centre.position - newcomer.position), 1e-9 * length_unit);
      EXPECT_LT(length(body.centre.velocity - newcomer.velocity), 1e-9 * speed);
    }
    session.step();
    expect_to_replay(session);
  }
}

TEST(Session, AThrownBlackHoleSwallowsGas) {
  Session session(sim::load_scene("evrard", {"generate.count=1000"}), sim::Device::cpu, 0);
  session.add({Newcomer::Kind::black_hole, 0.5, 0.1});
  for (int step = 0; step < 10; ++step) session.step();
  EXPECT_GT(session.simulation().snapshot().mass.back(), 0.505);
  expect_to_replay(session);
}

TEST(Session, AFilmHasAnEvenPaceAndLeavesTheRunAsItWas) {
  for (const double interval : {0.003, 0.11}) {
    Session session(sim::load_scene("plummer", {"generate.count=500", "place.velocity=2,0,0"}),
                    sim::Device::cpu, 0);
    const auto renderer = render::make_renderer(session.particles());
    session.film(interval);
    for (std::uint64_t frame = 1; frame <= 20; ++frame) {
      while (session.status().film_frames == frame) session.play_frame(0);
      const double time = interval * static_cast<double>(frame);
      EXPECT_NEAR(session.status().time, time, 1e-12);
      EXPECT_NEAR(session.particles().units.length * renderer->weigh(session.particles(), {}).shift().x,
                  2 * time, 1e-3 * time);
    }
    expect_to_replay(session);
  }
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
  Session session(scene, sim::Device::cpu, 1e8);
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
  Session session(sim::load_scene(head_on, {"units.G=1"}), sim::Device::cpu, 1e8);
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
  EXPECT_TRUE(session.status().is_finished_run);
  EXPECT_EQ(session.status().span.last, 1);
  const double first_time = session.status().time;
  session.scrub_to(0.5);
  EXPECT_DOUBLE_EQ(session.status().time, (first_time + last_time) / 2);
  session.scrub_to(1);
  EXPECT_EQ(session.status().time, last_time);
  EXPECT_TRUE(session.status().has_ended);

  soften(session, 0.1);  // which makes it run on
  session.step();
  EXPECT_FALSE(session.status().is_finished_run);
  EXPECT_GT(session.status().time, last_time);
  expect_to_replay(session);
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

TEST(Session, AFinishedRunThatWentBackwardsIsFilmedAndEditedWhereItStands) {
  const tests::Scratch scratch;
  const sim::Scene scene = sim::load_scene("plummer", {"generate.count=200", "time.backwards=true"});
  sim::Simulation run(scene.particles, scene.settings, sim::Device::cpu);
  for (const char* name : {"snapshot_0000.hdf5", "snapshot_0001.hdf5"}) {
    sim::write_snapshot(scratch / name, run.snapshot(), sim::snapshot_labels(scene));
    run.advance({.time = -0.1});
  }
  Session session = small_cluster();
  session.open(scratch / ".", {});
  EXPECT_FALSE(session.status().scene->name.empty());
  session.film(0.06);
  for (int frame = 0; frame < 2; ++frame) session.play_frame(0.01);
  EXPECT_TRUE(session.status().has_ended);
  session.film(0);
  session.edit(session.status().scene->keys);
  EXPECT_DOUBLE_EQ(session.status().time, -0.1);
}

TEST(Onlooker, TellsAnExpandingRunsRedshift) {
  const sim::Scene scene = sim::load_scene("cosmic-box", {"generate.count=512"});
  const sim::Simulation run(scene.particles, scene.settings, sim::Device::cpu);
  Onlooker onlooker(scene);
  onlooker.show(run, run.view());
  ASSERT_TRUE(onlooker.collect());
  EXPECT_NEAR(onlooker.status().redshift.value_or(0), 49, 1e-9);
  EXPECT_EQ(onlooker.status().in_words(0.02, 3), "0.02 in a");
}

TEST(Profiles, OfAHaloAreTheSameAcrossAPeriodicEdge) {
  const sim::Scene scene = sim::load_scene("plummer", {"generate.count=2000"});
  SessionStatus status;
  status.scene = std::make_shared<const sim::Scene>(scene);
  status.census = Census::of(scene.particles);
  status.settings.box = {.size = {1000, 1000, 1000}, .periodic = {true, true, true}};
  const auto densities_about = [&](const sim::Vector3d& centre) {
    std::vector<render::ParticleFacts> sample(scene.particles.size());
    for (std::size_t i = 0; i < sample.size(); ++i) {
      sample[i].mass = scene.particles.mass[i];
      sample[i].position =
          sim::detail::PeriodicBox::from(status.settings.box).wrapped(centre + scene.particles.position[i]);
    }
    const std::vector<Graph> graphs = profile_graphs(status, sample, centre, 5);
    return graphs.at(graphs.size() - 2).series.front().points;
  };
  const std::vector<Point> inside = densities_about({500, 500, 500});
  const std::vector<Point> at_corner = densities_about({});
  ASSERT_EQ(at_corner.size(), inside.size());
  EXPECT_NEAR(at_corner.at(10).y / inside.at(10).y, 1, 1e-6);
}

}  // namespace
}  // namespace starling::app
