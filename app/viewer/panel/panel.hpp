// The panel on the left: buttons, the state of the run and its time line, and tabs.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "app/viewer/panel/actions.hpp"
#include "app/viewer/panel/film_tab.hpp"
#include "app/viewer/panel/instruments.hpp"
#include "app/viewer/panel/library.hpp"
#include "app/viewer/panel/physics_tab.hpp"
#include "app/viewer/panel/throw_tab.hpp"

namespace starling::app {

class Panel {
 public:
  /// `runner` is the feed, or null if that cannot be steered. `scale` is the surface's.
  Panel(const Feed& feed, Runner* runner, Viewport& viewport, sim::DeviceChoice device, float scale);

  /// Lays out the widgets and what they draw over the picture, and returns the buttons that were pressed.
  std::vector<Action> show(bool is_recording, bool is_busy);

  /// Takes for itself the drags that aim a throw.
  void intercept(Input& input);
  [[nodiscard]] bool offers(Action action) const;
  /// From 0.
  void choose_tab(int tab) { chosen_tab_ = static_cast<Tab>(tab); }
  /// Until the session says something.
  void say(const std::string& message);

  [[nodiscard]] const FilmTab& film() const { return film_; }

  static constexpr int tabs = 6;
  bool shows_help = false;

 private:
  enum class Tab : std::uint8_t { physics, picture, instruments, scenes, throwing, film };

  std::vector<Action> show_buttons(bool is_recording);
  void show_state();
  void show_timeline();
  void show_tabs();
  void show_tab();
  void show_message();
  void show_overlays(bool is_recording) const;

  const Feed& feed_;
  Runner* runner_;
  Viewport& viewport_;
  sim::DeviceChoice device_;
  float scale_;
  Controls controls_;
  PhysicsTab physics_;
  Instruments instruments_;
  Library library_;
  ThrowTab throwing_;
  FilmTab film_;
  Tab tab_ = Tab::physics;
  std::optional<Tab> chosen_tab_;
  double scrubbed_ = 0;
  bool is_scrubbing_ = false;
  std::string message_;
  std::uint64_t said_after_ = 0;
};

}  // namespace starling::app
