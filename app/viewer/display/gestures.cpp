#include "app/viewer/display/gestures.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace starling::app {

void Gestures::set_picture(double left, double height) {
  left_ = left;
  height_ = std::max(height, 1.0);
}

Input& Gestures::note() {
  input_.is_eventful = true;
  return input_;
}

void Gestures::move_to(double x, double y) {
  note();
  if (held_ != Held::nothing) {
    Drag& drag = held_ == Held::orbit ? input_.orbit : input_.pan;
    drag.right += (x - x_) / height_;
    drag.down += (y - y_) / height_;
    dragged_ += std::hypot(x - x_, y - y_);
  }
  x_ = x;
  y_ = y;
}

void Gestures::press(bool orbits) {
  note();
  held_ = x_ < left_ ? Held::nothing : orbits ? Held::orbit : Held::pan;
  pressed_at_ = place();
  dragged_ = 0;
}

void Gestures::release() {
  constexpr double longest_click = 3;
  note();
  if (std::exchange(held_, Held::nothing) != Held::orbit) return;
  input_.swipe = {pressed_at_, place(), true};
  if (dragged_ <= longest_click) input_.click = place();
}

void Gestures::scroll(double notches) { note().scroll += x_ >= left_ ? notches : 0; }

Input Gestures::take() {
  if (held_ == Held::orbit && !input_.swipe) input_.swipe = {pressed_at_, place()};
  return std::exchange(input_, {});
}

}  // namespace starling::app
