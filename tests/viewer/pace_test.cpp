#include "app/viewer/session/pace.hpp"

#include <gtest/gtest.h>

namespace starling::app {
namespace {

TEST(Pace, SlowStepsStillGoOneToAFrame) { EXPECT_EQ(steps_per_frame({.step = 2, .drawing = 0.001}, 1e6), 1); }

TEST(Pace, QuickStepsFillTheFrameOfALongScene) {
  EXPECT_EQ(steps_per_frame({.step = 0.001, .drawing = 0.002}, 1e6), 14);
}

TEST(Pace, SceneLastsHalfAMinuteHoweverQuickTheSteps) {
  constexpr double scene_steps = 9000;
  const auto steps = static_cast<double>(steps_per_frame({.step = 1e-6, .drawing = 0.001}, scene_steps));
  EXPECT_NEAR(scene_steps / steps * shortest_frame, 30, 1);
}

TEST(Pace, SlowDrawingDoesNotStarveTheSteps) {
  EXPECT_EQ(steps_per_frame({.step = 0.0099, .drawing = 0.1}, std::nullopt), 10);
}

}  // namespace
}  // namespace starling::app
