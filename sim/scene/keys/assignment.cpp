#include "sim/scene/keys/assignment.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <stdexcept>

#include "sim/io/snapshot.hpp"
#include "sim/io/storage/file_error.hpp"
#include "sim/measure/kinds.hpp"
#include "sim/scene/keys/nearest_name.hpp"
#include "sim/scene/keys/parameters.hpp"
#include "sim/scene/keys/picture_keys.hpp"
#include "sim/scene/keys/subgrid_keys.hpp"
#include "sim/units/quantity.hpp"

namespace starling::sim::detail {
namespace {

std::optional<double> parse_choice(std::string_view word, const Parameter& parameter) {
  const auto found = std::ranges::find(parameter.names, lower_case(word));
  const auto place = static_cast<double>(found - parameter.names.begin());
  return parameter.range.contains(place) ? std::optional(place) : std::nullopt;
}

std::optional<Quantity> parse_entry(std::string_view word, const Parameter& parameter) {
  if (!word.empty() && lower_case(word) == parameter.word_for_zero) return Quantity{0};
  // These keys have only the one unit.
  const std::string_view spellings = parameter.unit == "kelvin"    ? " k kelvin "
                                     : parameter.unit == "degrees" ? " deg degree degrees "
                                                                   : "";
  if (const std::size_t end = word.find_last_of("0123456789.") + 1;
      is_listed(lower_case(trim(word.substr(end))), spellings))
    word = word.substr(0, end);
  if (parameter.names.empty()) return parse_quantity(word);
  const std::optional<double> choice = parse_choice(word, parameter);
  return choice ? std::optional(Quantity{*choice}) : std::nullopt;
}

/// Reads "1e6", "100_000", "0,1,0.4", "[0, 1, 0.4] kpc" or the same with names. A unit after the last number
/// alone is that of all. None if any part is unreadable.
std::vector<Quantity> parse_list(std::string_view text, const Parameter& parameter) {
  std::string plain(trim(text));
  if (const std::size_t close = plain.rfind(']'); plain.starts_with('[') && close != std::string::npos) {
    plain.front() = plain[close] = ' ';
  }
  std::vector<Quantity> entries;
  for (std::size_t start = 0; start <= plain.size();) {
    const std::size_t end = std::min(plain.find(',', start), plain.size());
    const auto entry =
        parse_entry(unquoted(trim(std::string_view(plain).substr(start, end - start))), parameter);
    if (!entry) {
      return {};
    }
    entries.push_back(*entry);
    start = end + 1;
  }
  if (std::none_of(entries.begin(), entries.end() - 1,
                   [](const Quantity& entry) { return entry.unit.has_value(); })) {
    for (Quantity& entry : entries) entry.unit = entries.back().unit;
  }
  return entries;
}

/// A key as it may be written: a parameter's own, or that with a particle type's name after it.
struct Target {
  std::string key;
  const Parameter* parameter;
  std::size_t first;  ///< With `count`, the numbers of the parameter that the key sets.
  std::size_t count;
};

/// The "TABLE.NAME." that a key starts with, in lower case.
std::string named_table_in(std::string_view key, std::string_view table) {
  const std::string name = lower_case(key);
  const std::size_t end = name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-", table.size());
  const bool is_named =
      name.starts_with(table) && end != std::string::npos && end > table.size() && name[end] == '.';
  return is_named ? name.substr(0, end + 1) : "";
}

/// A table such as "field.halo." and the "field.NAME." of its rows. Both are empty for any other key.
std::pair<std::string, std::string_view> own_table_of(const std::string& key) {
  const std::array<std::tuple<std::string, std::string_view, const char*>, 3> kinds{
      {{key_frame_table_in(key), "keyframe.N.", "a numbered table, such as [keyframe.1]"},
       {field_table_in(key), any_field, "a table with a name of letters and digits, such as [field.halo]"},
       {material_table_in(key), any_material,
        "a table with a name of letters and digits, such as [material.olivine]"}}};
  for (const auto& [table, rows, place] : kinds) {
    if (!table.empty()) return {table, rows};
    if (lower_case(key).starts_with(rows.substr(0, rows.find('.'))))
      throw std::runtime_error(fmt::format("{} belongs in {}", key, place));
  }
  return {};
}

Target find_target(const std::string& key) {
  const std::string component = component_name_in(key);
  if (component.empty() && lower_case(key).starts_with("component")) {
    throw std::runtime_error(fmt::format(
        "unknown key {}; a component's keys are like component.NAME.mass, or go under [component.NAME]",
        key));
  }
  const auto [table, rows] = own_table_of(key);
  SceneConfig scratch;
  std::vector<Target> targets;
  for (const Parameter& parameter : parameters()) {
    if (!component.empty() && !parameter.is_of_component()) {
      continue;
    }
    const std::size_t count = std::max<std::size_t>(parameter.numbers(scratch).size(), 1);
    targets.push_back({.key = !table.empty() && parameter.key.starts_with(rows)
                                  ? table + std::string(parameter.key.substr(rows.size()))
                                  : key_in_component(parameter.key, component),
                       .parameter = &parameter,
                       .first = 0,
                       .count = count});
    for (std::size_t type = 0; count == particle_types && type < count; ++type) {
      targets.push_back({.key = fmt::format("{}.{}", parameter.key, type_names[type]),
                         .parameter = &parameter,
                         .first = type,
                         .count = 1});
    }
  }
  std::vector<std::string> keys;
  for (const Target& target : targets) {
    if (lower_case(target.key) == lower_case(key)) {
      return target;
    }
    keys.push_back(target.key);
  }
  throw std::runtime_error(fmt::format("unknown key {}; the nearest is {}", key, nearest_name(key, keys)));
}

std::string expected_by(const Target& target) {
  const Parameter& parameter = *target.parameter;
  if (target.count > 1 && !parameter.one_for_all) {
    return fmt::format("three numbers ({}), for x, y and z", parameter.allowed());
  }
  std::string one =
      parameter.names.empty() ? fmt::format("one number ({})", parameter.allowed()) : parameter.allowed();
  if (parameter.measure()) {
    one += ", with or without a known unit";
  }
  if (target.count == 1) {
    return one;
  }
  return one + (target.count == particle_types ? " or six, one for each particle type"
                                               : " or three, one for each axis");
}

std::vector<double> numbers_in(const std::string& text, const Target& target, const Units& units) {
  const std::optional<Measure> measure = target.parameter->measure();
  std::vector<double> numbers;
  for (const Quantity& entry : parse_list(text, *target.parameter)) {
    if (entry.unit && !(measure && entry.can_be(measure->dimension))) {
      throw std::runtime_error(
          fmt::format("{} takes {}, not \"{}\"", target.key,
                      measure ? fmt::format("a unit of the same kind as {}", target.parameter->unit)
                              : "a number with no unit",
                      text));
    }
    numbers.push_back(measure ? measure->of(entry, units) : entry.number);
  }
  return numbers;
}

std::vector<double> numbers_for(const Assignment& assignment, const Target& target, const Units& units = {}) {
  const Parameter& parameter = *target.parameter;
  const auto* text = std::get_if<std::string>(&assignment.value);
  std::vector<double> numbers =
      text != nullptr ? numbers_in(*text, target, units) : std::get<0>(assignment.value);
  if (parameter.is_list()) {
    constexpr std::size_t most = 4096;  // which fit in an HDF5 attribute
    if (numbers.size() > most || (numbers.empty() && text != nullptr && *text != "[]"))
      throw std::runtime_error(fmt::format("{} takes a list of up to {} numbers ({}), such as [1, 2.5]",
                                           target.key, most, parameter.allowed()));
    return numbers;
  }
  const bool fits = numbers.size() == target.count || (numbers.size() == 1 && parameter.one_for_all);
  if (!fits || (text == nullptr && !parameter.names.empty())) {
    const std::string given =
        text != nullptr ? fmt::format("\"{}\"", *text) : fmt::format("[{}]", fmt::join(numbers, ", "));
    throw std::runtime_error(fmt::format("{} takes {}, not {}{}", target.key, expected_by(target), given,
                                         doubt_about_unit(given)));
  }
  numbers.resize(target.count, numbers.front());
  return numbers;
}

std::string text_for(const Assignment& assignment, const Target& target) {
  if (const auto* text = std::get_if<std::string>(&assignment.value); text != nullptr && !text->empty())
    return *text;
  if (target.parameter->key != "picture.follow")
    throw std::runtime_error(fmt::format("{} takes a name", target.key));
  const auto* numbers = std::get_if<std::vector<double>>(&assignment.value);
  if (numbers == nullptr || numbers->size() != 1 || !(numbers->front() < 0x1p53))
    throw std::runtime_error("picture.follow takes a name or an ID, which needs quotes from 2^53 on");
  return fmt::format("{:.17g}", numbers->front());
}

void apply_one(const Assignment& assignment, SceneConfig& config) {
  const Target target = find_target(assignment.key);
  if (target.parameter->holds<std::string>()) {
    *std::get<std::string*>(target.parameter->field(config)) = text_for(assignment, target);
    if (target.parameter->key == "about.knobs")
      std::ranges::for_each(split_at_commas(config.about.knobs), find_target);
    if (target.parameter->key == "output.fields")
      std::ignore = datasets_named(split_at_commas(config.output.fields));
    if (target.parameter->key == "output.measure")
      std::ignore = measurements_named(split_at_commas(config.output.measure));
    return;
  }
  if (target.parameter->is_list()) std::get<std::vector<double>*>(target.parameter->field(config))->clear();
  Parameter as_written = *target.parameter;
  as_written.key = target.key;
  std::size_t index = target.first;
  for (const double number : numbers_for(assignment, target)) {
    as_written.set(config, index++, number);
  }
}

}  // namespace

Assignment parse_override(std::string_view text) {
  const std::string origin = fmt::format("--set {}", text);
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) {
    throw std::runtime_error(origin + ": expected key=value, such as gravity.accuracy=1e-4");
  }
  const std::string_view value = unquoted(unquoted(trim(text.substr(equals + 1))));
  return {.key = std::string(trim(text.substr(0, equals))), .value = std::string(value), .origin = origin};
}

Assignment stored_assignment(const std::string& key, const std::vector<double>& numbers,
                             const std::string& origin) {
  if (key == "picture.follow") return {.key = key, .value = spell_stored_follow(numbers), .origin = origin};
  if (names_a_cooling_table(key)) return {.key = key, .value = spell_stored_table(numbers), .origin = origin};
  const std::string field = field_table_in(key);
  const auto parameter = std::ranges::find(
      parameters(), field.empty() ? key : std::string(any_field) + key.substr(field.size()), &Parameter::key);
  if (parameter == parameters().end() ||
      (parameter->names.empty() && (parameter->word_for_zero.empty() || numbers != std::vector{0.0}))) {
    return {.key = key, .value = numbers, .origin = origin};
  }
  std::string words;
  for (const double number : numbers) {
    words += fmt::format("{}{}", words.empty() ? "" : ",", parameter->spell(number));
  }
  return {.key = key, .value = words, .origin = origin};
}

std::string component_name_in(std::string_view key) {
  constexpr std::string_view table = "component.";
  const std::size_t end = key.find('.', table.size());
  const bool is_named = lower_case(key).starts_with(table) && end != std::string_view::npos;
  return is_named ? lower_case(key.substr(table.size(), end - table.size())) : "";
}

std::string key_frame_table_in(std::string_view key) {
  constexpr std::string_view table = "keyframe.";
  const std::size_t end = key.find('.', table.size());
  const bool is_numbered = lower_case(key).starts_with(table) && end != std::string_view::npos &&
                           whole_number(key.substr(table.size(), end - table.size()));
  return is_numbered ? lower_case(key.substr(0, end + 1)) : "";
}

std::string field_table_in(std::string_view key) { return named_table_in(key, "field."); }

std::string material_table_in(std::string_view key) { return named_table_in(key, "material."); }

bool is_of_component(const std::string& key) { return find_target(key).parameter->is_of_component(); }

bool names_a_file(const Assignment& assignment) {
  const std::string key = lower_case(assignment.key);
  const auto* text = std::get_if<std::string>(&assignment.value);
  return key.ends_with(".file") || key.ends_with(".spectrum") || key.ends_with(".profile") ||
         key == "gas.tables" || (names_a_cooling_table(key) && text != nullptr && !is_name_of_table(*text));
}

std::string key_in_component(std::string_view key, std::string_view name) {
  return name.empty() ? std::string(key) : fmt::format("component.{}{}", name, key.substr(key.find('.')));
}

void assign(const std::vector<Assignment>& assignments, SceneConfig& config) {
  for (const Assignment& assignment : assignments) {
    naming_file(assignment.origin, [&] { apply_one(assignment, config); });
  }
}

bool convert_quantities(std::vector<Assignment>& assignments, const Units& units) {
  bool has_converted = false;
  for (Assignment& assignment : assignments) {
    const auto* text = std::get_if<std::string>(&assignment.value);
    const Target target = find_target(assignment.key);
    const std::optional<Measure> measure = target.parameter->measure();
    if (text != nullptr && measure && !measure->is_cgs &&
        std::ranges::any_of(parse_list(*text, *target.parameter),
                            [](const Quantity& entry) { return entry.unit.has_value(); })) {
      assignment.value = numbers_for(assignment, target, units);
      has_converted = true;
    }
  }
  return has_converted;
}

std::string plain_value(const Assignment& assignment) {
  const std::vector<double> numbers = numbers_of(assignment);
  return parameter_of(assignment).holds<std::string>() ? text_for(assignment, find_target(assignment.key))
                                                       : fmt::format("{}", fmt::join(numbers, ", "));
}

std::vector<double> numbers_of(const Assignment& assignment) {
  const Target target = find_target(assignment.key);
  return target.parameter->holds<std::string>() ? std::vector<double>{} : numbers_for(assignment, target);
}

const Parameter& parameter_of(const Assignment& assignment) { return *find_target(assignment.key).parameter; }

const Parameter& parameter_named(const std::string& key) { return *find_target(key).parameter; }

const Assignment* find_assignment(const std::vector<Assignment>& assignments, std::string_view key) {
  const auto found = std::ranges::find(assignments.rbegin(), assignments.rend(), lower_case(key),
                                       [](const Assignment& one) { return lower_case(one.key); });
  return found == assignments.rend() ? nullptr : &*found;
}

}  // namespace starling::sim::detail
