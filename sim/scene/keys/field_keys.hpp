// Between the `[field.NAME]` tables and the list of external fields.
#pragma once

#include "sim/scene/keys/assignment.hpp"
#include "sim/scene/scene.hpp"

namespace starling::sim::detail {

/// In the order of their names. Keys come from a file, then from the user's preset, then from the user. Adds
/// the tables' files to the scene's sources.
std::vector<ExternalField> read_field_keys(const std::vector<Assignment>& stored,
                                           const std::vector<Assignment>& users, double G, Scene& scene);

/// All that it takes to read them again, but for the tables' files.
SceneKeys field_keys(const std::vector<ExternalField>& all);

bool has_preset(const std::vector<Assignment>& users);

}  // namespace starling::sim::detail
