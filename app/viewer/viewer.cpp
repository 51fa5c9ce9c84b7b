#include "app/viewer/viewer.hpp"

#include <fmt/core.h>

#include <chrono>
#include <cstdio>
#include <stdexcept>
#include <thread>
#include <utility>

#include "app/viewer/gui.hpp"
#include "app/viewer/panel.hpp"

namespace starling::app {
namespace {

class Viewer {
 public:
  Viewer(const std::string& title, sim::Scene scene, const sim::DeviceChoice& device)
      : window_(title),
        session_(std::move(scene), device.device),
        viewport_(window_, session_),
        gui_(window_),
        panel_(session_, viewport_, device.explanation, window_.scale()) {}

  void run() {
    fmt::print(stderr, "Pictures reach OpenGL by {}\n", viewport_.route());
    window_.show();
    while (!window_.closed()) {
      // While paused, a few frames a second let the panel's widgets settle.
      constexpr double idle_frame = 0.1;
      const Input input = window_.wait_for_input(session_.playing() ? 0 : idle_frame);
      const Clock::time_point start = Clock::now();
      if (!gui_.typing()) obey(input.keys);
      viewport_.steer(input);
      session_.play_frame(viewport_.milliseconds() / 1000);
      if (!window_.minimised()) draw();
      // Not every display makes `present` wait.
      std::this_thread::sleep_until(start + std::chrono::duration<double>(shortest_frame));
    }
  }

 private:
  void obey(const std::vector<char>& keys) {
    for (const char key : keys) {
      if (key == ' ') session_.toggle_playing();
      if (key == 's') session_.step();
      if (key == 'r') session_.reset();
      if (key == 'f') viewport_.fit();
      if (key == 'q') window_.close();
    }
  }

  void draw() {
    gui_.begin_frame();
    panel_.show();
    viewport_.draw();
    gui_.draw_frame();
    window_.present();
  }

  Window window_;  // first, since the rest need its context until they are gone
  Session session_;
  Viewport viewport_;
  Gui gui_;
  Panel panel_;
};

}  // namespace

bool display_available() {
  try {
    const Window hidden("Starling");
    return true;
  } catch (const std::runtime_error&) {
    return false;
  }
}

void run_viewer(const std::string& title, sim::Scene scene, const sim::DeviceChoice& device) {
  Viewer(title, std::move(scene), device).run();
}

}  // namespace starling::app
