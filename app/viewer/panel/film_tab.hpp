// The panel's tab for the camera, its key frames, and the size and pace of recordings.
#pragma once

#include <array>

#include "app/viewer/display/viewport.hpp"
#include "app/viewer/panel/controls.hpp"

namespace starling::app {

class FilmTab {
 public:
  /// With `sets_pace`, it offers the time between frames.
  void show(const SessionStatus& status, Viewport& viewport, Controls& controls, bool sets_pace);

  [[nodiscard]] render::Size size(const Viewport& viewport) const {
    return size_.cells() > 0 ? size_ : viewport.area();
  }
  /// In the scene's time.
  [[nodiscard]] double interval(const SessionStatus& status) const;

 private:
  void show_size(const Viewport& viewport);

  render::Size size_;  ///< Empty for that of the picture.
  std::optional<double> interval_;
  std::uint64_t scenes_ = 0;  ///< The scene that the interval is for.
};

}  // namespace starling::app
