// The panel's tab for throwing things into the scene. While one is chosen, a drag over the picture places and
// aims it.
#pragma once

#include <optional>

#include "app/viewer/panel/controls.hpp"
#include "app/viewer/panel/scales.hpp"
#include "app/viewer/session/runner.hpp"

namespace starling::app {

class ThrowTab {
 public:
  void show(const SessionStatus& status, const Viewport& viewport, Controls& controls);

  [[nodiscard]] bool is_armed() const { return newcomer_.has_value(); }
  void disarm() { newcomer_.reset(); }

  /// Throws it as the swipe ends.
  void aim(const std::optional<Swipe>& swipe, Runner& runner, const Viewport& viewport);

  struct Aim {
    Newcomer newcomer;
    sim::Vector3d tip;  ///< Of the arrow that shows its velocity.
  };
  [[nodiscard]] const std::optional<Aim>& present_aim() const { return aim_; }

 private:
  std::optional<Newcomer> newcomer_;
  std::optional<Aim> aim_;
};

}  // namespace starling::app
