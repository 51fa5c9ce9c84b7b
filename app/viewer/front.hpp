// The viewer's loop: it hears the user, keeps the picture up to date with a feed, and shows both on a
// surface.
#pragma once

#include <functional>
#include <memory>

#include "app/viewer/display/recorder.hpp"
#include "app/viewer/panel/panel.hpp"

namespace starling::app {

class Front {
 public:
  /// `runner` is the feed, or null if that cannot be steered. Both must outlive this, as must the surface.
  Front(Surface& surface, Feed& feed, Runner* runner, const sim::DeviceChoice& device);

  /// Until the user quits, or `must_stop`.
  void run(const std::function<bool()>& must_stop);
  /// Of the time in which it was seen.
  [[nodiscard]] std::string rates() const;

 private:
  void obey(Input input);
  void act(Action action);
  bool take_state();
  bool refresh_picture();
  void start_or_stop_recording();
  [[nodiscard]] bool is_busy() const;
  void draw();

  Surface& surface_;
  Feed& feed_;
  Runner* runner_;
  Recorder recorder_;  ///< The painting thread's while that is at work, and so before the viewport.
  Viewport viewport_;
  Panel panel_;
  bool is_recording_ = false;
  bool wants_other_recording_ = false;
  bool wants_screenshot_ = false;
  bool wants_to_quit_ = false;
  std::uint64_t film_frames_ = 0;
  std::uint64_t revision_ = 0;
  std::string title_;
  double seconds_seen_ = 0;
  double frames_ = 0;
  double pictures_ = 0;
  double states_ = 0;
};

}  // namespace starling::app
