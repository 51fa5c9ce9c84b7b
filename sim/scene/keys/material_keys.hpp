// The keys of materials that need more than their rows: `[material.NAME]`, and the tables' files.
#pragma once

#include <set>

#include "sim/scene/keys/assignment.hpp"
#include "sim/scene/scene.hpp"

namespace starling::sim::detail {

/// Those that a file and then the user define. Their tables are not yet read.
std::vector<MaterialKeys> read_material_keys(const std::vector<Assignment>& stored,
                                             const std::vector<Assignment>& users);

/// Gives the scene's settings those materials and the tables that `needed` calls for. If a table cannot be
/// read, the scene cannot run.
void take_materials(std::vector<MaterialKeys> defined, const std::set<std::uint64_t>& needed,
                    const std::vector<Assignment>& users, Scene& scene);

/// Tells whether a run's tables have changed. Zero if it has none.
std::uint32_t checksum_of_tables(const Settings& settings);

/// Adds them to keys that are to be stored. Files hold only numbers, and so of a table only its ID.
void store_material_keys(const Settings& settings, SceneKeys& keys);

}  // namespace starling::sim::detail
