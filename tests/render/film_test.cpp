// The camera's path, what it follows, and the moments between two states.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "render/output/picture.hpp"
#include "render/output/reel.hpp"
#include "sim/scene/labels.hpp"
#include "sim/simulation.hpp"
#include "tests/support/gpu.hpp"
#include "tests/support/scratch.hpp"

namespace starling::tests {
namespace {

using sim::detail::Followed;
using sim::detail::KeyFrame;

TEST(KeyFrames, ThePathPassesEachSmoothlyAndNeverOvershoots) {
  std::mt19937 random(5);
  std::uniform_real_distribution<double> any(0.1, 3);
  for (int trial = 0; trial < 50; ++trial) {
    std::vector<KeyFrame> frames(5);
    double time = 0;
    for (KeyFrame& frame : frames)
      frame = {time += any(random), sim::Vector3d{any(random), 0, 0}, any(random), 50 * any(random)};
    const auto at = [&](double when) { return render::view_at(when, {.azimuth = 7}, frames); };
    for (const KeyFrame& frame : frames) {
      constexpr double instant = 1e-7;
      EXPECT_NEAR(at(frame.time).width, *frame.width, 1e-12);
      EXPECT_EQ(at(frame.time).azimuth, 7);
      const double arriving = at(frame.time).centre.x - at(frame.time - instant).centre.x;
      const double leaving = at(frame.time + instant).centre.x - at(frame.time).centre.x;
      EXPECT_NEAR(arriving / instant, leaving / instant, 1e-3);
    }
    for (std::size_t key = 1; key < frames.size(); ++key) {
      const auto [least, most] = std::minmax(*frames[key - 1].tilt, *frames[key].tilt);
      const double tilt = at(std::lerp(frames[key - 1].time, frames[key].time, any(random) / 3)).tilt;
      EXPECT_TRUE(tilt >= least && tilt <= most);
    }
  }
}

TEST(KeyFrames, AZoomIsEvenInTheLogarithmAndTheEndsHold) {
  const std::vector<KeyFrame> frames{
      {.time = 1, .width = 1}, {.time = 3, .width = 100}, {.time = 4, .tilt = 90}};
  EXPECT_NEAR(render::view_at(2, {}, frames).width, 10, 1e-12);
  EXPECT_NEAR(render::view_at(-5, {}, frames).width, 1, 1e-12);
  EXPECT_NEAR(render::view_at(9, {}, frames).width, 100, 1e-12);
}

class Filmed : public testing::TestWithParam<sim::Device> {
 protected:
  void SetUp() override {
    if (GetParam() == sim::Device::gpu) {
      SKIP_WITHOUT_GPU();
    }
  }

  static sim::Simulation start(const sim::Scene& scene) {
    return {scene.particles, scene.settings, GetParam()};
  }

  /// A wide cluster at the origin, and a compact one of a fifth of its mass.
  static sim::Scene pair(std::vector<std::string> keys = {}) {
    keys.insert(keys.begin(),
                {"generate.count=6000", "component.moon.model=plummer", "component.moon.count=3000",
                 "component.moon.mass=0.2", "component.moon.radius=0.1", "component.moon.position=6,-3,2"});
    return sim::load_scene("plummer", keys);
  }

  static std::vector<sim::Vector3d> positions_in(const sim::detail::ParticleView& particles) {
    std::vector<render::ParticleFacts> all = render::make_renderer(particles)->sample(particles);
    std::ranges::sort(all, {}, &render::ParticleFacts::id);
    std::vector<sim::Vector3d> positions;
    std::ranges::transform(all, std::back_inserter(positions), &render::ParticleFacts::position);
    return positions;
  }

  /// Steps to `time`, and returns the positions at this share of the way there.
  static std::vector<sim::Vector3d> between(sim::Simulation& simulation, double time, double share) {
    const auto first = render::make_particle_copy(GetParam());
    const auto blend = render::make_particle_copy(GetParam());
    const sim::detail::ParticleView from = first->hold(simulation.view());
    simulation.advance({.time = time});
    blend->pair({from, simulation.view(), time});
    return positions_in(blend->hold_between(share));
  }
};
INSTANTIATE_TEST_SUITE_P(On, Filmed, testing::Values(sim::Device::cpu, sim::Device::gpu),
                         [](const auto& test) { return test.param == sim::Device::gpu ? "Gpu" : "Cpu"; });

TEST_P(Filmed, EachThingToFollowIsFoundWhereItIs) {
  const sim::Scene scene = pair();
  const sim::Simulation simulation = start(scene);
  const auto renderer = render::make_renderer(simulation.view());
  const auto find = [&](Followed followed) {
    return render::Tracker().find(*renderer, simulation.view(), followed);
  };
  const sim::Vector3d moon{6, -3, 2};
  // Within a fifth of a scale radius, which is a few times the noise of the particles in a core.
  EXPECT_LT(length(*find({Followed::Kind::densest_part}) - moon), 0.02);
  EXPECT_LT(length(*find({Followed::Kind::component, 1}) - moon), 0.02);
  EXPECT_LT(length(*find({Followed::Kind::component, 0})), 0.2);
  EXPECT_LT(length(*find({Followed::Kind::centre_of_mass}) - 1.0 / 6 * moon), 1e-6);
  EXPECT_EQ(find({Followed::Kind::particle, 6005}), scene.particles.position[6004]);
  EXPECT_FALSE(find({Followed::Kind::particle, 9001}));
  EXPECT_FALSE(find({Followed::Kind::component, 2}));
}

TEST_P(Filmed, TheCameraStaysWithOneOfTwoLikeClustersAndDoesNotShake) {
  sim::Simulation simulation =
      start(pair({"component.moon.mass=1", "component.moon.radius=1", "component.moon.count=6000",
                  "component.moon.position=40,0,0", "gravity.accuracy=0.01"}));
  const auto renderer = render::make_renderer(simulation.view());
  render::Tracker tracker;
  sim::Vector3d last = *tracker.find(*renderer, simulation.view(), {Followed::Kind::densest_part});
  for (int frame = 1; frame <= 20; ++frame) {
    simulation.advance({.time = 0.05 * frame});
    const sim::Vector3d now = *tracker.find(*renderer, simulation.view(), {Followed::Kind::densest_part});
    EXPECT_LT(length(now - last), 0.05);  // as far as a particle at the centre moves
    last = now;
  }
}

TEST_P(Filmed, WhatOrbitsLeavesAFixedViewWithANoteAndStaysInOneThatFollows) {
  const std::vector<std::string> keys{"generate.count=1000", "place.velocity=3000,0,0"};
  const sim::Scene scene = sim::load_scene("king", keys);
  sim::PictureSettings following = scene.picture;
  following.follow = {Followed::Kind::densest_part};
  render::Photographer fixed(scene.picture, scene.units, {160, 120});
  render::Photographer follower(following, scene.units, {160, 120});
  sim::Simulation simulation = start(scene);
  for (const double time : {0.0, 0.1}) {
    simulation.advance({.time = time});
    EXPECT_GT(follower.take(simulation.view(), time)[60 * 160 + 80].red, 150);
    EXPECT_EQ(fixed.take(simulation.view(), time)[60 * 160 + 80].red > 150, time == 0);
  }
  EXPECT_TRUE(follower.take_notes().empty());
  EXPECT_TRUE(mentions(fixed.take_notes().at(0), {"t = 0.1", "nothing", "picture.follow"}));
}

TEST_P(Filmed, TheCentreAndTheWidthPutAPointAtItsPixel) {
  const sim::Scene scene = sim::load_scene(
      "plummer", {"generate.count=1", "place.position=13,21,0", "picture.centre=10,20,0", "picture.width=20",
                  "picture.tilt=0", "picture.azimuth=0", "picture.caption=false"});
  const std::vector<render::Pixel> picture =
      render::Photographer(scene.picture, scene.units, {201, 101}).take(start(scene).view(), 0);
  const auto brightest = std::ranges::max_element(picture, {}, &render::Pixel::green) - picture.begin();
  EXPECT_EQ(brightest % 201, 100 + 30);
  EXPECT_EQ(brightest / 201, 50 - 10);
}

/// Tracers on circles about a unit mass, whose angular speed is r^(-3/2).
sim::Scene circling_tracers(const std::vector<double>& radii, double speed) {
  sim::Scene scene;
  scene.settings.time.accuracy = 0.01;
  scene.particles = {.type = {sim::ParticleType::star},
                     .id = {0},
                     .mass = {1},
                     .position = {{}},
                     .velocity = {{speed, 0, 0}}};
  for (const double radius : radii) {
    scene.particles.type.push_back(sim::ParticleType::star);
    scene.particles.id.push_back(scene.particles.id.size());
    scene.particles.mass.push_back(0);
    scene.particles.position.push_back({radius, 0, 0});
    scene.particles.velocity.push_back({speed, 1 / std::sqrt(radius), 0});
  }
  return scene;
}

TEST_P(Filmed, BetweenTwoStatesSlowOrbitsAreFollowedAndQuickOnesKeepTheirSize) {
  const std::vector<double> radii{1, 0.2, 0.15, 0.1};
  sim::Simulation simulation = start(circling_tracers(radii, 3));
  const std::vector<sim::Vector3d> halfway = between(simulation, 1, 0.5);
  const sim::Vector3d star{1.5, 0, 0};
  // A cubic's error is at most the fourth derivative over 384.
  EXPECT_LT(length(halfway[1] - star - sim::Vector3d{std::cos(0.5), std::sin(0.5), 0}), 1.0 / 384 + 1e-3);
  for (std::size_t i = 1; i < radii.size(); ++i) EXPECT_LT(length(halfway[i + 1] - star), 1.5 * radii[i]);
}

TEST_P(Filmed, BetweenTwoStatesAParticleCrossesThePeriodicFaceNotTheBox) {
  sim::Scene scene = circling_tracers({}, 1.2);
  scene.particles.position[0] = {0.9, 0.5, 0.5};
  scene.settings.box = {{1, 1, 1}, {true, true, true}};
  scene.settings.gravity.method = sim::GravityMethod::none;
  sim::Simulation simulation = start(scene);
  EXPECT_NEAR(between(simulation, 1, 0.25)[0].x, 0.2, 1e-12);
}

TEST_P(Filmed, AReelPairsParticlesByTheirIdsWhateverTheirOrder) {
  const Scratch scratch;
  sim::Scene scene = circling_tracers({1, 2}, 0);
  scene.particles.velocity.assign(3, {0, 0, 4});
  scene.settings.gravity.method = sim::GravityMethod::none;
  const std::vector files{scratch / "snapshot_0000.hdf5", scratch / "snapshot_0001.hdf5"};
  sim::write_snapshot(files[0], scene.particles, sim::snapshot_labels(scene, 0));
  // The first has gone, and the others have changed places.
  scene.particles = {.time = 2,
                     .type = {sim::ParticleType::star, sim::ParticleType::star},
                     .id = {2, 1},
                     .mass = {1, 1},
                     .position = {{2, 0, 8}, {1, 0, 8}},
                     .velocity = {{0, 0, 4}, {0, 0, 4}}};
  sim::write_snapshot(files[1], scene.particles, sim::snapshot_labels(scene, 1));

  render::Reel reel(files, {}, GetParam(), render::Reel::Moments::any);
  const render::Reel::Moment moment = reel.move_on_to_time(0.5);
  EXPECT_EQ(moment.place, 0.25);
  EXPECT_EQ(positions_in(moment.particles), (std::vector<sim::Vector3d>{{}, {1, 0, 2}, {2, 0, 2}}));
  EXPECT_EQ(reel.move_on_to_time(7).time, 2);
}

}  // namespace
}  // namespace starling::tests
