// A scene whose particles come from a file: what is refused, what is assumed, and what the file decides.
#pragma once

#include <filesystem>
#include <vector>

#include "sim/scene/assignment.hpp"
#include "sim/scene/scene.hpp"

namespace starling::sim::detail {

/// Gives `scene` its particles, units, sources and notes. Returns what the file states or implies, which the
/// user's own assignments then override. The notes leave out what those make moot.
std::vector<Assignment> start_from_file(const std::filesystem::path& path,
                                        const std::vector<Assignment>& users, Scene& scene);

}  // namespace starling::sim::detail
