// Dear ImGui's context, its back ends and Starling's style. The window must outlive it.
#pragma once

#include "app/viewer/display/window.hpp"

namespace starling::app {

class Gui {
 public:
  explicit Gui(const Window& window);
  Gui(const Gui&) = delete;
  Gui& operator=(const Gui&) = delete;
  ~Gui();

  /// Widgets go between these two.
  void begin_frame();
  void draw_frame();

  /// Whether keys belong to a text field.
  [[nodiscard]] bool typing() const;
};

}  // namespace starling::app
