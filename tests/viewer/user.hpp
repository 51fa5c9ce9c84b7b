// Uses the real `starling view` as a person would: by keys, pointer and eye alone.
//
// A button lights up under the pointer, so seeing it do so proves that the viewer has taken all earlier
// input. Once the busy light is out, the result is on the screen.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "tests/viewer/desktop.hpp"

namespace starling::tests {

/// Found beside the test program, so that the two can be copied to another machine.
inline std::string starling_program() {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename("starling");
}

enum class Button : std::uint8_t { play, step, reset, fit };

class User {
 public:
  /// Returns once the window shows its panel.
  User(const std::vector<std::string>& arguments, const std::vector<std::string>& environment,
       int density = 1);

  void press(const std::string& key);
  void click(Button button);
  /// From the centre of the picture, with mouse button 1, 2 or 3.
  void drag(int mouse_button, int right, int down);
  /// In the layout's pixels.
  void click_at(int x, int y);
  /// And presses Enter.
  void type(const std::string& word);
  void drop_on_window(const std::string& uri) { desktop_.drop_on(window_, uri); }
  /// On the viewer's stderr.
  void wait_to_read(const std::string& words);
  void scroll_in(int notches);
  void resize(int width, int height);

  /// The picture beside the panel, once all input so far has taken effect.
  Photograph look();
  [[nodiscard]] Rectangle picture_area() const;

  Process& viewer() { return viewer_; }

 private:
  void wait_for(const std::string& what, const std::function<bool()>& condition);
  [[nodiscard]] Rectangle spot_on(Button button) const;
  [[nodiscard]] std::uint32_t colour_of(Button button) const;
  void point_at(int x, int y) const;
  void point_at_picture() const;
  void hover(Button button);
  void leave(Button button);

  Desktop desktop_;
  Process viewer_;
  unsigned long window_ = 0;
  double scale_ = 1;
  std::uint32_t resting_colour_ = 0;
};

}  // namespace starling::tests
