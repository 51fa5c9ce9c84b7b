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
                           "); --serve, `starling run` and `starling render` work without");
}

GLFWwindow* create_window(const std::string& title) {
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  glfwWindowHint(GLFW_DEPTH_BITS, 0);
  glfwWindowHint(GLFW_STENCIL_BITS, 0);
  glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
  glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
  GLFWwindow* window =
      glfwCreateWindow(layout::window_width, layout::window_height, title.c_str(), nullptr, nullptr);
  if (window == nullptr) fail_to_open("OpenGL 3.3");
  return window;
}

Gestures& gestures_in(GLFWwindow* window) {
  return *static_cast<Gestures*>(glfwGetWindowUserPointer(window));
}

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
  double x = 0;
  double y = 0;
  glfwGetCursorPos(handle(), &x, &y);
  gestures_.move_to(x, y);
}

void Window::set_title(const std::string& title) { glfwSetWindowTitle(window_.get(), title.c_str()); }

Input Window::wait_for_input(double seconds) {
  gestures_.set_picture(scale_ * layout::panel_width, extent().height);
  if (seconds > 0) {
    glfwWaitEventsTimeout(seconds);
  } else {
    glfwPollEvents();
  }
  return gestures_.take();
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

void Window::listen() {
  glfwSetWindowUserPointer(handle(), &gestures_);
  glfwSetKeyCallback(handle(), [](GLFWwindow* window, int key, int scancode, int action, int) {
    Input& input = gestures_in(window).note();
    if (action != GLFW_PRESS) return;
    const char* label = key == GLFW_KEY_SPACE ? " " : glfwGetKeyName(key, scancode);
    if (label != nullptr) input.keys.push_back(label[0]);
  });
  glfwSetMouseButtonCallback(handle(), [](GLFWwindow* window, int button, int action, int modifiers) {
    if (action == GLFW_PRESS) {
      gestures_in(window).press(button == GLFW_MOUSE_BUTTON_LEFT && (modifiers & GLFW_MOD_SHIFT) == 0);
    } else {
      gestures_in(window).release();
    }
  });
  glfwSetCursorPosCallback(handle(),
                           [](GLFWwindow* window, double x, double y) { gestures_in(window).move_to(x, y); });
  glfwSetDropCallback(handle(), [](GLFWwindow* window, int count, const char** paths) {
    if (count > 0) gestures_in(window).note().dropped_file = paths[0];
  });
  glfwSetScrollCallback(
      handle(), [](GLFWwindow* window, double, double amount) { gestures_in(window).scroll(amount); });
  glfwSetWindowRefreshCallback(handle(), [](GLFWwindow* window) { gestures_in(window).note(); });
}

}  // namespace starling::app
