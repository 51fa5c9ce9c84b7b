// Turns the pointer's and the keys' events into what they mean for the picture. It hears each in order, so a
// quick gesture is not lost during a slow frame.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace starling::app {

/// In heights of the picture, rightwards and downwards.
struct Drag {
  double right = 0;
  double down = 0;
};

/// A drag with the left button. Its ends count from the picture's top left corner.
struct Swipe {
  Drag from;
  Drag to;
  bool is_over = false;
};

/// What happened since the last look. Drags and scrolling count only if they began over the picture.
struct Input {
  bool is_eventful = false;  ///< Whether anything did, over the panel too.
  std::vector<char> keys;    ///< As labelled in the user's layout, in lower case.
  Drag orbit;
  Drag pan;
  double scroll = 0;
  std::optional<Swipe> swipe;  ///< The drag that `orbit` is part of.
  std::optional<Drag> click;   ///< From the picture's top left corner.
  std::optional<std::string> dropped_file;
};

class Gestures {
 public:
  /// In the pointer's coordinates.
  void set_picture(double left, double height);

  void move_to(double x, double y);
  void press(bool orbits);
  void release();
  void scroll(double notches);
  /// For the events that need no reading. Marks the input as eventful.
  Input& note();

  Input take();

 private:
  enum class Held : std::uint8_t { nothing, orbit, pan };

  [[nodiscard]] Drag place() const { return {(x_ - left_) / height_, y_ / height_}; }

  Input input_;
  Held held_ = Held::nothing;
  Drag pressed_at_;
  double dragged_ = 0;
  double x_ = 0;
  double y_ = 0;
  double left_ = 0;
  double height_ = 1;
};

}  // namespace starling::app
