// How many steps go into one frame. Only their number depends on the clock, never their length, so a run in
// the viewer is the same on a fast machine and a slow one.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <optional>

namespace starling::app {

using Clock = std::chrono::steady_clock;

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

inline constexpr double shortest_frame = 1.0 / 60;

/// What the last frame showed. Durations are seconds on the wall.
struct FrameCosts {
  double step = 0;     ///< Of one step. Zero before the first.
  double drawing = 0;  ///< Of everything else.
};

/// At least one step; more if they fit the frame and the scene would still last half a minute.
/// `scene_steps` is how many steps of the present length the whole scene takes, if it has an end. A `speed`
/// above one multiplies both.
inline std::uint64_t steps_per_frame(FrameCosts costs, std::optional<double> scene_steps, double speed = 1) {
  if (costs.step <= 0) return 1;
  constexpr double shortest_scene = 30;
  constexpr double steps_of_endless_scene = 3600;
  // Where drawing is slow, it still gets no more than half of the time.
  const double budget = std::max(speed, 1.0) * std::max(shortest_frame - costs.drawing, costs.drawing);
  const double wanted = std::max(speed, 1.0) * scene_steps.value_or(steps_of_endless_scene) *
                        std::max(shortest_frame, 2 * costs.drawing) / shortest_scene;
  return static_cast<std::uint64_t>(std::max(1.0, std::min(budget / costs.step, std::round(wanted))));
}

}  // namespace starling::app
