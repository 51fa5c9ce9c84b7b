#include "tests/viewer/desktop.hpp"

#include <X11/Xlib.h>
#include <X11/Xutil.h>
#include <fmt/format.h>

#include <cstdlib>
#include <iterator>
#include <sstream>

namespace starling::tests {

struct Desktop::Connection {
  std::unique_ptr<Display, decltype(&XCloseDisplay)> display;
};

Desktop::Desktop() {
  if (const char* given = std::getenv("DISPLAY");
      given != nullptr && std::getenv("STARLING_TEST_USE_DISPLAY") != nullptr) {
    name_ = given;
  } else {
    // The server picks a free number and prints it when it is ready.
    server_.emplace(std::vector<std::string>{"Xvfb", "-displayfd", "1", "-screen", "0", "1600x1000x24",
                                             "-nolisten", "tcp"});
    const auto ready = [&] { return server_->output().ends_with('\n'); };
    eventually([&] { return ready() || !server_->running(); });
    if (!ready()) throw std::runtime_error("Xvfb did not start: " + server_->errors());
    name_ = fmt::format(":{}", std::stoi(server_->output()));
  }
  connection_ = std::make_unique<Connection>(Connection{{XOpenDisplay(name_.c_str()), XCloseDisplay}});
  if (!connection_->display) throw std::runtime_error("cannot open display " + name_);
  // By default Xlib ends the process when a window has gone.
  XSetErrorHandler([](Display*, XErrorEvent*) { return 0; });
}

Desktop::~Desktop() = default;

void Desktop::xdotool(const std::string& arguments) const {
  std::istringstream words("xdotool " + arguments);
  Process tool({std::istream_iterator<std::string>(words), {}}, {variable()});
  if (tool.exit_code() != 0) throw std::runtime_error("xdotool " + arguments + " failed: " + tool.errors());
}

std::optional<unsigned long> Desktop::window_of(const Process& program) const {
  Process search({"xdotool", "search", "--all", "--onlyvisible", "--pid", std::to_string(program.id()),
                  "--name", "Starling"},
                 {variable()});
  if (search.exit_code() != 0) return std::nullopt;
  return std::stoul(search.output());
}

Rectangle Desktop::extent(unsigned long window) const {
  XWindowAttributes attributes{};
  if (XGetWindowAttributes(connection_->display.get(), window, &attributes) == 0) {
    throw std::runtime_error("the window has gone");
  }
  return {0, 0, attributes.width, attributes.height};
}

Photograph Desktop::photograph(unsigned long window, Rectangle part) const {
  const std::unique_ptr<XImage, void (*)(XImage*)> image(
      XGetImage(connection_->display.get(), window, part.x, part.y, part.width, part.height, AllPlanes,
                ZPixmap),
      [](XImage* taken) { XDestroyImage(taken); });
  if (!image) throw std::runtime_error("the window has gone, or is not all on the screen");
  Photograph pixels;
  for (int y = 0; y < part.height; ++y) {
    for (int x = 0; x < part.width; ++x) pixels.push_back(XGetPixel(image.get(), x, y) & 0xffffffU);
  }
  return pixels;
}

}  // namespace starling::tests
