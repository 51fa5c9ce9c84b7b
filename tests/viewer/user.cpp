#include "tests/viewer/user.hpp"

#include <fmt/format.h>

#include "app/viewer/display/layout.hpp"

namespace starling::tests {
namespace {

namespace layout = app::layout;

std::vector<std::string> joined(std::vector<std::string> first, const std::vector<std::string>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

User::User(const std::vector<std::string>& arguments, const std::vector<std::string>& environment,
           int density)
    : desktop_(density),
      viewer_(joined({starling_program(), "view"}, arguments),
              joined({desktop_.variable(), "WAYLAND_DISPLAY", "XDG_SESSION_TYPE=x11"}, environment)) {
  desktop_.xdotool("mousemove 900 600");  // not on a button
  wait_for("a window", [&] { return (window_ = desktop_.window_of(viewer_).value_or(0)) != 0; });
  scale_ = static_cast<double>(desktop_.extent(window_).width) / layout::window_width;
  wait_for("the panel", [&] {
    resting_colour_ = colour_of(Button::fit);
    const bool bluish = (resting_colour_ & 0xffU) > (resting_colour_ >> 16U) + 32;
    return bluish && colour_of(Button::play) == resting_colour_;
  });
}

void User::press(const std::string& key) {
  point_at_picture();  // with no window manager, keys go where the pointer is
  desktop_.xdotool("key " + key);
}

void User::click(Button button) {
  hover(button);
  const std::uint32_t hovered = colour_of(button);
  desktop_.xdotool("mousedown 1");
  wait_for("a button to go down", [&] { return colour_of(button) != hovered; });
  desktop_.xdotool("mouseup 1");
  wait_for("a button to come up", [&] { return colour_of(button) == hovered; });
  leave(button);
}

void User::drag(int mouse_button, int right, int down) {
  point_at_picture();
  desktop_.xdotool(
      fmt::format("mousedown {0} mousemove_relative -- {1} {2} mouseup {0}", mouse_button, right, down));
}

void User::click_at(int x, int y) {
  point_at(static_cast<int>(scale_ * x), static_cast<int>(scale_ * y));
  // Dear ImGui must see the pointer arrive, the button go down and come up, each in a frame of its own.
  desktop_.xdotool("sleep 0.3 mousedown 1 sleep 0.3 mouseup 1 sleep 0.3");
}

void User::type(const std::string& word) {
  desktop_.xdotool("type " + word);
  desktop_.xdotool("sleep 0.3 key --delay 300 Return");
}

void User::wait_to_read(const std::string& words) {
  wait_for(words, [&] { return viewer_.errors().find(words) != std::string::npos; });
}

void User::scroll_in(int notches) {
  point_at_picture();
  desktop_.xdotool(fmt::format("click --repeat {} --delay 1 4", notches));
}

void User::resize(int width, int height) {
  desktop_.xdotool(fmt::format("windowsize {} {} {}", window_, width, height));
  wait_for("the new size", [&] { return desktop_.extent(window_).width == width; });
}

Photograph User::look() {
  point_at_picture();
  wait_for("the buttons to rest", [&] { return colour_of(Button::fit) == resting_colour_; });
  hover(Button::fit);
  leave(Button::fit);
  wait_for("the busy light to go out",
           [&] { return desktop_.photograph(window_, {1, 1, 1, 1}).front() >> 16U < 100; });
  return desktop_.photograph(window_, picture_area());
}

Rectangle User::picture_area() const {
  const Rectangle window = desktop_.extent(window_);
  const int left = static_cast<int>(scale_ * layout::panel_width);
  return {left, 0, window.width - left, window.height};
}

void User::wait_for(const std::string& what, const std::function<bool()>& condition) {
  if (!eventually([&] { return !viewer_.running() || condition(); }) || !viewer_.running()) {
    throw std::runtime_error("waited in vain for " + what + "; the viewer said: " + viewer_.errors());
  }
}

// Near the top left corner, clear of the label, the pointer's tooltip and the rounding.
Rectangle User::spot_on(Button button) const {
  const int left = layout::margin + static_cast<int>(button) * (layout::button_width + layout::button_gap);
  return {static_cast<int>(scale_ * (left + 6)), static_cast<int>(scale_ * (layout::margin + 4)), 1, 1};
}

std::uint32_t User::colour_of(Button button) const {
  return desktop_.photograph(window_, spot_on(button)).front();
}

void User::point_at(int x, int y) const {
  desktop_.xdotool(fmt::format("mousemove --window {} {} {}", window_, x, y));
}

void User::point_at_picture() const {
  const Rectangle area = picture_area();
  point_at(area.x + area.width / 2, area.height / 2);
}

void User::hover(Button button) {
  point_at(spot_on(button).x + 10, spot_on(button).y + 10);
  wait_for("a button to light up", [&] { return (colour_of(button) & 0xffU) > (resting_colour_ & 0xffU); });
}

void User::leave(Button button) {
  point_at_picture();
  wait_for("a button to go dark", [&] { return colour_of(button) == resting_colour_; });
}

}  // namespace starling::tests
