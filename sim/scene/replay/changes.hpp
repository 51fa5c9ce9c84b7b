// Reads and writes the changes of a run.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "sim/scene/keys/assignment.hpp"

namespace starling::sim {

/// The change of live keys that turns one into the other.
Change change_between(const Settings& before, const Settings& after);

/// A TOML scene with these keys and changes. A later key replaces an earlier one, and files get absolute
/// paths.
std::string scene_text(const std::vector<detail::Assignment>& keys, std::span<const Change> changes);

struct Scene;

namespace detail {

/// Refuses at the start a change that would fail when its step came.
void check_changes(const Scene& scene, std::uint64_t last_step);

/// Removes the `change` keys, and returns them checked and in order.
std::vector<Change> take_changes(std::vector<Assignment>& assignments);

}  // namespace detail
}  // namespace starling::sim
