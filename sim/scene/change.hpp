// What users ask of a scene: its keys, and changes in mid-run.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace starling::sim {
namespace detail {

/// One "key = value", from a scene file, a command line or a snapshot.
struct Assignment {
  std::string key;
  std::variant<std::vector<double>, std::string>
      value;           ///< Text is read as numbers where the key wants them.
  std::string origin;  ///< Such as "scene.toml:12", to open a message with.
};

}  // namespace detail

/// A scene's `[change.N]` table, or what a user did in the viewer.
struct Change {
  std::uint64_t step = 0;  ///< It happens as soon as this step has ended.
  /// Live keys; or with `add`, the keys that make and place the new particles.
  std::vector<detail::Assignment> keys = {};
  std::string add = {};  ///< A built-in scene whose particles join.
  bool restart = false;  ///< The solver starts afresh from the present particles, as it does after `add`.
};

}  // namespace starling::sim
