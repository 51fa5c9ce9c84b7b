// The keys of cooling and stars that need more than their rows: tables, and defaults that depend on the
// scene.
#pragma once

#include "sim/scene/keys/assignment.hpp"
#include "sim/scene/scene.hpp"

namespace starling::sim::detail {

/// Whether the key is `gas.background` or `gas.metal_table`.
bool names_a_cooling_table(std::string_view key);

/// Whether such a key's value is a word of its own, and no file.
bool is_name_of_table(std::string_view value);

/// Files hold only numbers, and so of a table only that there was one.
std::string spell_stored_table(const std::vector<double>& numbers);

/// Adds the tables to keys that are to be stored. A run that uses none of this stores none of its defaults,
/// which older releases would refuse.
void store_subgrid_keys(const Settings& settings, SceneKeys& keys);

/// Gives the scene's settings their units, and reads the tables that they or `users` name.
void take_cooling_tables(const std::vector<Assignment>& users, Scene& scene);

/// Once the softening is decided. `given` are the keys of the user and the file.
void choose_subgrid_defaults(const std::vector<Assignment>& given, Scene& scene);

}  // namespace starling::sim::detail
