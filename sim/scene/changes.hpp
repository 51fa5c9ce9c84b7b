// What happens to a simulation in mid-run: a scene's `[change.N]` tables, or what a user did in the viewer.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "sim/scene/assignment.hpp"

namespace starling::sim {

struct Change {
  std::uint64_t step = 0;  ///< It happens as soon as this step has ended.
  /// Live keys; or with `add`, the keys that make and place the new particles.
  std::vector<detail::Assignment> keys = {};
  std::string add = {};  ///< A built-in scene whose particles join.
  bool restart = false;  ///< The solver starts afresh from the present particles, as it does after `add`.
};

/// The change of live keys that turns one into the other.
Change change_between(const Settings& before, const Settings& after);

/// A TOML scene with these keys and changes. A later key replaces an earlier one, and files get absolute
/// paths.
std::string scene_text(const std::vector<detail::Assignment>& keys, std::span<const Change> changes);

namespace detail {

/// Removes the `change` keys, and returns them checked and in order.
std::vector<Change> take_changes(std::vector<Assignment>& assignments);

}  // namespace detail
}  // namespace starling::sim
