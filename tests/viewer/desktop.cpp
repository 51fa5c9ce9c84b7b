#include "tests/viewer/desktop.hpp"

#include <X11/Xatom.h>
#include <X11/Xlib.h>
#include <X11/Xutil.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <sstream>

namespace starling::tests {

struct Desktop::Connection {
  std::unique_ptr<Display, decltype(&XCloseDisplay)> display;

  [[nodiscard]] Atom atom(const char* name) const { return XInternAtom(display.get(), name, False); }

  void set_text(Window window, Atom property, Atom type, const std::string& text) const {
    const std::vector<unsigned char> bytes(text.begin(), text.end());
    XChangeProperty(display.get(), window, property, type, 8, PropModeReplace, bytes.data(),
                    static_cast<int>(bytes.size()));
    XSync(display.get(), False);
  }

  void send(Window window, XEvent event) const {
    XSendEvent(display.get(), window, False, NoEventMask, &event);
    XSync(display.get(), False);
  }

  void send_message(Window window, const char* type, std::initializer_list<unsigned long> words) const {
    XEvent event{.xclient = {ClientMessage, 0, True, display.get(), window, atom(type), 32, {}}};
    std::ranges::copy(words, std::begin(event.xclient.data.l));
    send(window, event);
  }
};

Desktop::Desktop(int density) {
  if (const char* given = std::getenv("DISPLAY");
      density == 1 && given != nullptr && std::getenv("STARLING_TEST_USE_DISPLAY") != nullptr) {
    name_ = given;
  } else {
    // The server picks a free number and prints it when it is ready.
    server_.emplace(std::vector<std::string>{"Xvfb", "-displayfd", "1", "-screen", "0",
                                             fmt::format("{}x{}x24", 1600 * density, 1000 * density),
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
  if (density > 1) {
    connection_->set_text(XDefaultRootWindow(connection_->display.get()), XA_RESOURCE_MANAGER, XA_STRING,
                          fmt::format("Xft.dpi: {}\n", 96 * density));
  }
}

Desktop::~Desktop() = default;

void Desktop::xdotool(const std::string& arguments) const {
  std::istringstream words("xdotool " + arguments);
  Process tool({std::istream_iterator<std::string>(words), {}}, {variable()});
  if (tool.exit_code() != 0) throw std::runtime_error("xdotool " + arguments + " failed: " + tool.errors());
}

void Desktop::drop_on(unsigned long window, const std::string& uri) const {
  constexpr unsigned long protocol_version = 5;
  const Connection& x = *connection_;
  Display* const display = x.display.get();
  const Window source = XCreateSimpleWindow(display, XDefaultRootWindow(display), 0, 0, 1, 1, 0, 0, 0);
  XSetSelectionOwner(display, x.atom("XdndSelection"), source, CurrentTime);
  x.send_message(window, "XdndEnter", {source, protocol_version << 24U, x.atom("text/uri-list"), 0, 0});
  x.send_message(window, "XdndDrop", {source, 0, CurrentTime});

  XEvent asked{};
  if (!eventually([&] { return XCheckTypedEvent(display, SelectionRequest, &asked) != 0; })) {
    throw std::runtime_error("the window takes no files");
  }
  const XSelectionRequestEvent& request = asked.xselectionrequest;
  x.set_text(request.requestor, request.property, request.target, uri + "\r\n");
  x.send(request.requestor,
         {.xselection = {SelectionNotify, 0, True, display, request.requestor, request.selection,
                         request.target, request.property, request.time}});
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
