#include "app/viewer/viewer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <thread>
#include <utility>

#include "app/viewer/display/gui.hpp"
#include "app/viewer/display/layout.hpp"
#include "app/viewer/display/recorder.hpp"
#include "app/viewer/panel/overlays.hpp"
#include "app/viewer/panel/panel.hpp"
#include "app/viewer/session/output_name.hpp"

namespace starling::app {
namespace {

class Viewer {
 public:
  Viewer(sim::Scene scene, const sim::DeviceChoice& device)
      : window_("Starling: " + scene.name),
        runner_(std::move(scene), device.device),
        viewport_(window_, runner_.status(), runner_.particles()),
        gui_(window_),
        panel_(runner_, viewport_, device, window_.scale()) {}

  void run() {
    fmt::print(stderr, "Pictures reach OpenGL by {}\n", viewport_.route());
    window_.show();
    const Clock::time_point opened = Clock::now();
    while (!window_.closed()) {
      // While nothing happens, a few frames a second let the panel's widgets settle.
      constexpr double idle_frame = 0.1;
      const Input input =
          window_.wait_for_input(runner_.is_playing() || runner_.is_behind() || is_busy() ? 0 : idle_frame);
      const Clock::time_point start = Clock::now();
      obey(input);
      refresh_picture();
      if (!window_.minimised()) draw();
      // Not every display makes `present` wait.
      std::this_thread::sleep_until(start + std::chrono::duration<double>(0.97 * shortest_frame));
    }
    if (recorder_.is_recording()) panel_.say(recorder_.stop());
    const double seconds = seconds_since(opened);
    fmt::print(stderr, "Each second had {:.0f} frames, {:.0f} new pictures and {:.3g} new states\n",
               frames_ / seconds, pictures_ / seconds,
               static_cast<double>(runner_.status().revision) / seconds);
  }

 private:
  void obey(const Input& input) {
    for (const char key : gui_.typing() ? std::vector<char>{} : input.keys) {
      if (key >= '1' && key <= '4') panel_.choose_tab(key - '1');
      if (std::ranges::count(actions, Action{key}, &ActionWords::action) > 0) act(Action{key});
    }
    if (input.dropped_file) open_in(runner_, *input.dropped_file);
    viewport_.steer(input);
  }

  void act(Action action) {
    const std::string& name = runner_.status().name;
    switch (action) {
      case Action::play:
        runner_.toggle_playing();
        break;
      case Action::step:
        runner_.step();
        break;
      case Action::reset:
        runner_.ask(&Session::reset);
        break;
      case Action::fit:
        viewport_.fit();
        break;
      case Action::keep:
        runner_.ask(&Session::keep);
        break;
      case Action::rewind:
        runner_.ask(&Session::rewind);
        break;
      case Action::save:
        runner_.ask([name, picture = viewport_.settings](Session& session) {
          session.save(unused_output(name, ""), picture);
        });
        break;
      case Action::screenshot:
        wants_screenshot_ = true;
        break;
      case Action::record:
        panel_.say(recorder_.is_recording() ? recorder_.stop()
                                            : recorder_.start(name, viewport_.shown_size()));
        break;
      case Action::follow:
        viewport_.follow(viewport_.followed() != Follow::nothing ? Follow::nothing
                         : viewport_.picked()                    ? Follow::particle
                                                                 : Follow::centre_of_mass);
        break;
      case Action::help:
        shows_help_ = !shows_help_;
        break;
      case Action::quit:
        window_.close();
        break;
    }
  }

  void refresh_picture() {
    if (!viewport_.is_painting()) {
      if (runner_.collect()) {
        viewport_.take(runner_.status(), runner_.particles());
        constexpr double rest_of_frame = 0.003;
        runner_.resume((viewport_.milliseconds() / 1000) + rest_of_frame);
        if (std::exchange(scenes_, runner_.status().scenes) != runner_.status().scenes)
          window_.set_title("Starling: " + runner_.status().name);
      }
      if (!window_.minimised()) viewport_.paint(recorder_.is_recording() || wants_screenshot_);
    }
    if (viewport_.finish_painting()) {
      ++pictures_;
      if (recorder_.is_recording()) panel_.say(recorder_.add(viewport_.download(), viewport_.shown_size()));
    }
    if (!viewport_.is_painting() && std::exchange(wants_screenshot_, false)) {
      panel_.say(Recorder::screenshot(runner_.status().name, viewport_.download(), viewport_.shown_size()));
    }
  }

  [[nodiscard]] bool is_busy() const {
    return wants_screenshot_ || (!runner_.is_playing() && !viewport_.is_current());
  }

  void draw() {
    const float left = window_.scale() * layout::panel_width;
    gui_.begin_frame();
    for (const Action action : panel_.show(recorder_.is_recording(), is_busy())) act(action);
    show_inspector(viewport_, left);
    if (shows_help_) show_help(left);
    viewport_.draw();
    gui_.draw_frame();
    window_.present();
    ++frames_;
  }

  Window window_;  // first, since the rest need its context until they are gone
  Runner runner_;
  Viewport viewport_;
  Gui gui_;
  Panel panel_;
  Recorder recorder_;
  bool wants_screenshot_ = false;
  bool shows_help_ = false;
  std::uint64_t scenes_ = 0;
  double frames_ = 0;
  double pictures_ = 0;
};

}  // namespace

bool display_available() {
  // With none of these there is nothing to try, and Wayland's library would complain on stderr.
  if (std::ranges::none_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR"}, std::getenv))
    return false;
  try {
    const Window hidden("Starling");
    return true;
  } catch (const std::runtime_error&) {
    return false;
  }
}

void run_viewer(sim::Scene scene, const sim::DeviceChoice& device) { Viewer(std::move(scene), device).run(); }

}  // namespace starling::app
