// For tests that visit every built-in scene.
#pragma once

#include <string>
#include <vector>

namespace starling::tests {

/// Keys for about `count` particles. Scenes that relax theirs before the run get to do little of that.
inline std::vector<std::string> quick_keys(const std::string& scene, std::size_t count) {
  constexpr std::size_t largest_glass = 343;
  if (scene == "glass" && count > largest_glass) count = largest_glass;
  std::vector keys{"generate.count=" + std::to_string(count)};
  if (scene == "moon-impact")
    keys.insert(keys.end(), {"component.target.settle=0.5", "component.impactor.settle=0.5"});
  if (scene == "tidal-disruption") keys.emplace_back("generate.settle=0.5");
  return keys;
}

}  // namespace starling::tests
