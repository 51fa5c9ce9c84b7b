// Dear ImGui's context, with Starling's font and style.
#pragma once

namespace starling::app {

class Gui {
 public:
  explicit Gui(float scale);
  Gui(const Gui&) = delete;
  Gui& operator=(const Gui&) = delete;
  ~Gui();
};

}  // namespace starling::app
