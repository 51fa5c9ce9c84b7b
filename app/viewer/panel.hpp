// The panel on the left: buttons, the state of the run, live parameters and timings.
#pragma once

#include <string>

#include "app/viewer/controls.hpp"
#include "app/viewer/session.hpp"
#include "app/viewer/viewport.hpp"

namespace starling::app {

class Panel {
 public:
  /// `device` describes the back end, and `scale` is the window's.
  Panel(Session& session, Viewport& viewport, std::string device, float scale);

  /// Lays out the widgets and acts on those that were used.
  void show();

 private:
  void show_buttons();
  void show_state() const;
  void show_timings() const;
  void show_machine() const;

  Session& session_;
  Viewport& viewport_;
  std::string device_;
  float scale_;
  Controls controls_;
};

}  // namespace starling::app
