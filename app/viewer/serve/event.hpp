// What the user does in the browser, as its page reports it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace starling::app {

struct BrowserEvent {
  enum class Kind : std::uint8_t { pointer, button, wheel, key, text, size };

  Kind kind = Kind::pointer;
  double x = 0;  ///< In pixels. For a button its number, and for the wheel its notches.
  double y = 0;
  std::string text = {};  ///< What was typed, or a key's name.
  bool is_down = false;
  bool has_shift = false;
  bool has_control = false;
};

/// From a JSON list. None if anything in it is malformed.
std::optional<std::vector<BrowserEvent>> parse_events(std::string_view json);

}  // namespace starling::app
