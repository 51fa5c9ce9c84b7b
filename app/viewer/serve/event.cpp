#include "app/viewer/serve/event.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

namespace starling::app {

std::optional<std::vector<BrowserEvent>> parse_events(std::string_view json) try {
  constexpr std::array<std::string_view, 6> kinds{"pointer", "button", "wheel", "key", "text", "size"};
  constexpr double farthest = 1e5;
  const nlohmann::json list = nlohmann::json::parse(json);
  if (!list.is_array()) return std::nullopt;
  std::vector<BrowserEvent> events;
  for (const nlohmann::json& entry : list) {
    const auto* const kind = std::ranges::find(kinds, entry.at("kind").get<std::string>());
    const BrowserEvent event{static_cast<BrowserEvent::Kind>(kind - kinds.begin()),
                             entry.value("x", 0.0),
                             entry.value("y", 0.0),
                             entry.value("text", ""),
                             entry.value("down", false),
                             entry.value("shift", false),
                             entry.value("control", false)};
    if (kind == kinds.end() || !(std::abs(event.x) < farthest && std::abs(event.y) < farthest))
      return std::nullopt;
    events.push_back(event);
  }
  return events;
} catch (const nlohmann::json::exception&) {
  return std::nullopt;
}

}  // namespace starling::app
