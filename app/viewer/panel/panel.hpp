// The panel on the left: buttons, the state of the run, and tabs for its physics, its picture, instruments
// and scenes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "app/viewer/display/viewport.hpp"
#include "app/viewer/panel/actions.hpp"
#include "app/viewer/panel/controls.hpp"
#include "app/viewer/panel/library.hpp"

namespace starling::app {

class Panel {
 public:
  /// `scale` is the window's.
  Panel(Runner& runner, Viewport& viewport, sim::DeviceChoice device, float scale);

  /// Lays out the widgets, and returns the buttons that were pressed.
  std::vector<Action> show(bool is_recording, bool is_busy);

  /// From 0.
  void choose_tab(int tab) { chosen_tab_ = tab; }
  /// Until the session says something.
  void say(const std::string& message);

 private:
  std::vector<Action> show_buttons(bool is_recording);
  void show_state();
  void show_tabs();
  void show_physics();
  void show_picture();
  void show_message();

  Runner& runner_;
  Viewport& viewport_;
  sim::DeviceChoice device_;
  float scale_;
  Controls controls_;
  Library library_;
  std::optional<int> chosen_tab_;
  int scrubbed_ = 0;
  std::string message_;
  std::uint64_t said_after_ = 0;
};

}  // namespace starling::app
