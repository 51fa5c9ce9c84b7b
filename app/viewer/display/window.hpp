// The one window, its OpenGL 3.3 context and what the user does in it.
#pragma once

#include <memory>
#include <string>

#include "app/viewer/display/gestures.hpp"
#include "render/image.hpp"

struct GLFWwindow;

namespace starling::app {

class Window {
 public:
  /// Starts hidden, with its context current. Throws if there is no display or its OpenGL is too old.
  explicit Window(const std::string& title);
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;

  void show();
  void set_title(const std::string& title);

  /// Returns as soon as something happens, or after `seconds`.
  Input wait_for_input(double seconds);
  void present();

  [[nodiscard]] bool closed() const;
  [[nodiscard]] bool minimised() const;
  [[nodiscard]] render::Size pixels() const;
  /// The width of the panel in pixels. The picture starts there.
  [[nodiscard]] int panel_pixels() const;
  /// Window coordinates per pixel of the layout. Above 1 on a dense display.
  [[nodiscard]] float scale() const { return scale_; }
  [[nodiscard]] GLFWwindow* handle() const { return window_.get(); }

 private:
  struct Library {
    Library();
    Library(const Library&) = delete;
    Library& operator=(const Library&) = delete;
    ~Library();
  };

  void listen();
  [[nodiscard]] render::Size extent() const;  ///< In window coordinates.

  Library library_;
  std::unique_ptr<GLFWwindow, void (*)(GLFWwindow*)> window_;
  float scale_ = 1;
  Gestures gestures_;
};

}  // namespace starling::app
