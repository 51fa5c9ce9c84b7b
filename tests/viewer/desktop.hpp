// An X display that a test can type on, point at and photograph. It is a private Xvfb, unless
// STARLING_TEST_USE_DISPLAY is set: then it is $DISPLAY.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tests/viewer/process.hpp"

namespace starling::tests {

struct Rectangle {
  int x, y, width, height;
};

/// Pixels as 0xRRGGBB, row by row.
using Photograph = std::vector<std::uint32_t>;

class Desktop {
 public:
  /// A `density` above 1 is that many pixels to one of a normal display, and always gets a private server.
  explicit Desktop(int density = 1);
  ~Desktop();

  /// The environment entry that puts a program on this display.
  [[nodiscard]] std::string variable() const { return "DISPLAY=" + name_; }

  /// Runs xdotool with these space-separated arguments. Throws if it fails.
  void xdotool(const std::string& arguments) const;

  /// As a file manager does, by the XDND protocol. Throws if the window does not ask for what was dropped.
  void drop_on(unsigned long window, const std::string& uri) const;

  /// The program's visible window, if it has one yet.
  [[nodiscard]] std::optional<unsigned long> window_of(const Process& program) const;
  [[nodiscard]] Rectangle extent(unsigned long window) const;
  [[nodiscard]] Photograph photograph(unsigned long window, Rectangle part) const;

 private:
  struct Connection;  // keeps Xlib's macros away from GoogleTest

  std::optional<Process> server_;
  std::string name_;
  std::unique_ptr<Connection> connection_;
};

}  // namespace starling::tests
