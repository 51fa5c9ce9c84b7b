#include <fmt/format.h>

#include <stdexcept>

#include "app/cli/commands.hpp"
#include "sim/scene/keys/nearest_name.hpp"

namespace starling::app {

void print_scenes(const std::string& name) {
  const std::vector<std::string> names = sim::built_in_scene_names();
  if (name.empty()) {
    for (const std::string& each : names) fmt::print("{:<22}{}\n", each, sim::describe_built_in_scene(each));
  } else if (const std::string_view text = sim::built_in_scene_text(name); !text.empty()) {
    fmt::print("{}", text);
  } else {
    throw std::runtime_error(fmt::format("there is no built-in scene {}; the nearest is {}", name,
                                         sim::detail::nearest_name(name, names)));
  }
}

}  // namespace starling::app
