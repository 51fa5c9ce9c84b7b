// The one window, its OpenGL 3.3 context and what the user does in it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "render/image.hpp"

struct GLFWwindow;

namespace starling::app {

/// In heights of the window, rightwards and downwards.
struct Drag {
  double right = 0;
  double down = 0;
};

/// What happened since the last look. Drags and scrolling count only if they began over the picture.
struct Input {
  std::vector<char> keys;  ///< As labelled in the user's layout, in lower case.
  Drag orbit;
  Drag pan;
  double scroll = 0;
  std::optional<Drag> click;  ///< From the picture's top left corner.
  std::optional<std::string> dropped_file;
};

class Window {
 public:
  /// Starts hidden, with its context current. Throws if there is no display or its OpenGL is too old.
  explicit Window(const std::string& title);
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;

  void show();
  void close();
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
  void on_key(int key, int scancode, int action);
  void on_button(int button, int action, int modifiers);
  void on_pointer(double x, double y);
  [[nodiscard]] bool pointer_over_picture() const;
  [[nodiscard]] render::Size extent() const;  ///< In window coordinates.

  Library library_;
  std::unique_ptr<GLFWwindow, void (*)(GLFWwindow*)> window_;
  float scale_ = 1;
  Input input_;
  Drag* drag_ = nullptr;
  double dragged_pixels_ = 0;
  double pointer_x_ = 0;
  double pointer_y_ = 0;
};

}  // namespace starling::app
