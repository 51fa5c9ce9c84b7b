#include "app/viewer/display/window.hpp"

#include <GLFW/glfw3.h>

#include <cmath>
#include <cstdlib>
#include <stdexcept>
#include <utility>

#include "app/viewer/display/layout.hpp"

namespace starling::app {
namespace {

[[noreturn]] void fail_to_open(const std::string& lack) {
  const char* cause = nullptr;
  glfwGetError(&cause);
  throw std::runtime_error("the viewer needs " + lack + " (" + (cause != nullptr ? cause : "cause unknown") +
                           "); `starling run` and `starling render` work without");
}

GLFWwindow* create_window(const std::string& title) {
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
  glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
  GLFWwindow* window =
      glfwCreateWindow(layout::window_width, layout::window_height, title.c_str(), nullptr, nullptr);
  if (window == nullptr) fail_to_open("OpenGL 3.3");
  return window;
}

Window& owner_of(GLFWwindow* window) { return *static_cast<Window*>(glfwGetWindowUserPointer(window)); }

}  // namespace

Window::Library::Library() {
  if (glfwInit() != GLFW_TRUE) fail_to_open("a display");
}

Window::Library::~Library() { glfwTerminate(); }

Window::Window(const std::string& title) : window_(create_window(title), glfwDestroyWindow) {
  glfwMakeContextCurrent(handle());
  // On Wayland a swap that waits for the display never returns while the window is covered, and frames do
  // not tear there in any case.
  glfwSwapInterval(std::getenv("WAYLAND_DISPLAY") == nullptr ? 1 : 0);
  // X11 counts pixels; Wayland's coordinates already allow for the density.
  glfwGetWindowContentScale(handle(), &scale_, nullptr);
  scale_ *= static_cast<float>(extent().width) / static_cast<float>(pixels().width);
  const int least = static_cast<int>(scale_ * layout::panel_width);
  glfwSetWindowSizeLimits(handle(), 2 * least, least, GLFW_DONT_CARE, GLFW_DONT_CARE);
  listen();
}

void Window::show() {
  glfwShowWindow(handle());
  glfwGetCursorPos(handle(), &pointer_x_, &pointer_y_);
}

void Window::close() { glfwSetWindowShouldClose(window_.get(), GLFW_TRUE); }

void Window::set_title(const std::string& title) { glfwSetWindowTitle(window_.get(), title.c_str()); }

Input Window::wait_for_input(double seconds) {
  if (seconds > 0) {
    glfwWaitEventsTimeout(seconds);
  } else {
    glfwPollEvents();
  }
  return std::exchange(input_, {});
}

void Window::present() { glfwSwapBuffers(window_.get()); }

bool Window::closed() const { return glfwWindowShouldClose(handle()) == GLFW_TRUE; }

bool Window::minimised() const {
  return glfwGetWindowAttrib(handle(), GLFW_ICONIFIED) == GLFW_TRUE || pixels().cells() == 0;
}

render::Size Window::pixels() const {
  render::Size size;
  glfwGetFramebufferSize(handle(), &size.width, &size.height);
  return size;
}

render::Size Window::extent() const {
  render::Size size;
  glfwGetWindowSize(handle(), &size.width, &size.height);
  return size;
}

int Window::panel_pixels() const {
  return static_cast<int>(scale_ * layout::panel_width) * pixels().width / std::max(1, extent().width);
}

// Callbacks see every event in order, so a quick gesture is not lost during a slow step.
void Window::listen() {
  glfwSetWindowUserPointer(handle(), this);
  glfwSetKeyCallback(handle(), [](GLFWwindow* window, int key, int scancode, int action, int) {
    owner_of(window).on_key(key, scancode, action);
  });
  glfwSetMouseButtonCallback(handle(), [](GLFWwindow* window, int button, int action, int modifiers) {
    owner_of(window).on_button(button, action, modifiers);
  });
  glfwSetCursorPosCallback(handle(),
                           [](GLFWwindow* window, double x, double y) { owner_of(window).on_pointer(x, y); });
  glfwSetDropCallback(handle(), [](GLFWwindow* window, int count, const char** paths) {
    if (count > 0) owner_of(window).input_.dropped_file = paths[0];
  });
  glfwSetScrollCallback(handle(), [](GLFWwindow* window, double, double amount) {
    if (Window& self = owner_of(window); self.pointer_over_picture()) self.input_.scroll += amount;
  });
}

void Window::on_key(int key, int scancode, int action) {
  if (action != GLFW_PRESS) return;
  const char* label = key == GLFW_KEY_SPACE ? " " : glfwGetKeyName(key, scancode);
  if (label != nullptr) input_.keys.push_back(label[0]);
}

void Window::on_button(int button, int action, int modifiers) {
  constexpr double longest_click = 3;
  if (action == GLFW_RELEASE && drag_ == &input_.orbit && dragged_pixels_ <= longest_click) {
    const int height = std::max(1, extent().height);
    input_.click = {(pointer_x_ - (scale_ * layout::panel_width)) / height, pointer_y_ / height};
  }
  drag_ = nullptr;
  dragged_pixels_ = 0;
  if (action != GLFW_PRESS || !pointer_over_picture()) return;
  const bool orbits = button == GLFW_MOUSE_BUTTON_LEFT && (modifiers & GLFW_MOD_SHIFT) == 0;
  drag_ = orbits ? &input_.orbit : &input_.pan;
}

void Window::on_pointer(double x, double y) {
  if (drag_ != nullptr) {
    const int height = std::max(1, extent().height);
    drag_->right += (x - pointer_x_) / height;
    drag_->down += (y - pointer_y_) / height;
    dragged_pixels_ += std::hypot(x - pointer_x_, y - pointer_y_);
  }
  pointer_x_ = x;
  pointer_y_ = y;
}

bool Window::pointer_over_picture() const { return pointer_x_ >= scale_ * layout::panel_width; }

}  // namespace starling::app
