// Parses, checks and applies assignments.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/host/words.hpp"
#include "sim/scene/change.hpp"
#include "sim/scene/keys/parameters.hpp"

namespace starling::sim::detail {

/// From "key=value", as typed in a shell.
Assignment parse_override(std::string_view text);

/// In the order of the file. Nested tables become dotted keys.
std::vector<Assignment> parse_toml_scene(std::string_view text, const std::string& name);

/// From a particle file, which holds choices as numbers.
Assignment stored_assignment(const std::string& key, const std::vector<double>& numbers,
                             const std::string& origin);

/// The NAME of "component.NAME.KEY", in lower case. Empty for any other key.
std::string component_name_in(std::string_view key);

/// The "keyframe.N." that a key starts with, in lower case. Empty for any other key.
std::string key_frame_table_in(std::string_view key);

/// The "field.NAME." that a key starts with, in lower case. Empty for any other key.
std::string field_table_in(std::string_view key);

/// The same for "material.NAME.".
std::string material_table_in(std::string_view key);

inline constexpr std::string_view any_field = "field.NAME.";
inline constexpr std::string_view any_material = "material.NAME.";

/// Whether a valid key is about one component's particles.
bool is_of_component(const std::string& key);

/// Whether its value is a path.
bool names_a_file(const Assignment& assignment);

/// How a component writes a key of the table: "generate.mass" is "component.NAME.mass", unless it has no
/// name.
std::string key_in_component(std::string_view key, std::string_view name);

/// Later ones win. An unknown key or a bad value throws one line that starts with its origin.
void assign(const std::vector<Assignment>& assignments, SceneConfig& config);

/// Turns the values that have units into numbers, and tells whether there were any. Until then, `assign`
/// reads them in galactic units. The assignments must be valid.
bool convert_quantities(std::vector<Assignment>& assignments, const Units& units);

/// The same for the usual ways to write one valid value, such as 1e3 and "1000".
std::string plain_value(const Assignment& assignment);

/// A valid assignment's numbers, as `Parameter` holds them, or none for text.
std::vector<double> numbers_of(const Assignment& assignment);

const Parameter& parameter_of(const Assignment& assignment);

/// The key may be written in any of its ways.
const Parameter& parameter_named(const std::string& key);

/// The last assignment to this key, in any letter case, or null.
const Assignment* find_assignment(const std::vector<Assignment>& assignments, std::string_view key);

}  // namespace starling::sim::detail
