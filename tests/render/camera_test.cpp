#include "render/camera.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "tests/render/cloud.hpp"

namespace starling::tests {
namespace {

using render::Camera;
using sim::ParticleType;

constexpr render::Size camera_frame{400, 300};

double share_in_view(const Cloud& cloud, const Camera& camera) {
  const render::Projection project = camera.projection(camera_frame, cloud.length_unit);
  const auto seen = std::ranges::count_if(cloud.position, [&](const sim::Vector3d& position) {
    const render::ScreenPoint point = project(position);
    return point.magnification > 0 && point.x > 0 && point.x < camera_frame.width && point.y > 0 &&
           point.y < camera_frame.height;
  });
  return static_cast<double>(seen) / static_cast<double>(cloud.position.size());
}

TEST(Camera, FitShowsTheBulkAndFillsThePicture) {
  const Cloud cloud = Cloud{}.add_ball(ParticleType::halo, 30000, 3, {100, -50, 20});
  Camera camera = cloud.opening_camera(camera_frame);
  EXPECT_GT(share_in_view(cloud, camera), 0.95);
  camera.zoom(3);
  EXPECT_LT(share_in_view(cloud, camera), 0.8);
}

TEST(Camera, FitIgnoresADistantOutlier) {
  Cloud cloud = Cloud{}.add_ball(ParticleType::halo, 1000, 1);
  const Camera before = cloud.opening_camera(camera_frame);
  cloud.position.front() = {1e9, 0, 0};
  const Camera after = cloud.opening_camera(camera_frame);
  EXPECT_NEAR(after.distance / before.distance, 1, 0.02);
  EXPECT_LT(length(after.target - before.target), 0.05);
}

TEST(Camera, FitFramesStarsRatherThanTheirHalo) {
  Cloud cloud = Cloud{}.add_ball(ParticleType::disc, 2000, 1);
  const Camera alone = cloud.opening_camera(camera_frame);
  cloud.add_ball(ParticleType::halo, 4000, 30);
  EXPECT_EQ(cloud.opening_camera(camera_frame), alone);
}

TEST(Camera, FitShowsBothOfTwoUnequalGalaxies) {
  const Cloud cloud = Cloud{}
                          .add_ball(ParticleType::disc, 16000, 1, {-20, 0, 0})
                          .add_ball(ParticleType::disc, 4000, 1, {20, 0, 0});
  EXPECT_GT(share_in_view(cloud, cloud.opening_camera(camera_frame)), 0.99);
}

TEST(Camera, FitCentresASingleParticle) {
  const Cloud cloud = Cloud{}.add(ParticleType::star, {5, 6, 7});
  EXPECT_EQ(cloud.opening_camera(camera_frame).target, cloud.position.front());
  EXPECT_EQ(share_in_view(cloud, cloud.opening_camera(camera_frame)), 1);
}

TEST(Camera, PanningKeepsTheSceneUnderThePointer) {
  Camera camera{.distance = 7, .azimuth = 1, .tilt = 2};
  camera.pan(0.1, 0.2);
  const render::ScreenPoint point = camera.projection(camera_frame, 1)({0, 0, 0});
  EXPECT_NEAR(point.x, 200 + 30, 1e-3);
  EXPECT_NEAR(point.y, 150 + 60, 1e-3);
}

TEST(Camera, OrbitingMovesTheNearSideWithThePointer) {
  Camera camera{.distance = 7, .azimuth = 0, .tilt = 1.5};
  const sim::Vector3d near_side{0, -1, 0};
  const render::ScreenPoint before = camera.projection(camera_frame, 1)(near_side);
  camera.orbit(0.05, 0.05);
  const render::ScreenPoint after = camera.projection(camera_frame, 1)(near_side);
  EXPECT_GT(after.x, before.x + 5);
  EXPECT_GT(after.y, before.y + 5);
}

}  // namespace
}  // namespace starling::tests
