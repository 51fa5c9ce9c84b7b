#include "sim/scene/replay/changes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>
#include <sstream>
#include <stdexcept>

#include "sim/host/words.hpp"
#include "sim/io/storage/file_error.hpp"
#include "sim/run/check_input.hpp"
#include "sim/scene/keys/parameters.hpp"
#include "sim/scene/scene.hpp"

namespace starling::sim {
namespace {

using detail::Assignment;
using detail::whole_number;

[[noreturn]] void refuse_change(const Assignment& assignment, const std::string& cause) {
  throw std::runtime_error(fmt::format("{}: {} {}", assignment.origin, assignment.key, cause));
}

std::string as_typed(const Assignment& assignment) {
  const auto* text = std::get_if<std::string>(&assignment.value);
  return text != nullptr ? detail::lower_case(*text)
                         : fmt::format("{:.17g}", fmt::join(std::get<0>(assignment.value), ","));
}

void check_key_of(const Change& change, const Assignment& key) {
  SceneConfig scratch;
  detail::assign({key}, scratch);
  const std::string name = detail::lower_case(key.key);
  const bool suits = std::ranges::any_of(parameters(), [&](const Parameter& parameter) {
    const bool is_for_new_particles = (parameter.is_of_component() && !parameter.key.starts_with("input.")) ||
                                      parameter.key == "sinks.radius";
    return (change.add.empty() ? parameter.live : is_for_new_particles) &&
           (name + ".").starts_with(detail::lower_case(parameter.key) + ".");
  });
  if (!suits) {
    refuse_change(key, change.add.empty()
                           ? "cannot change during a run"
                           : "cannot go with add, which takes generate and place keys, and sinks.radius");
  }
}

/// `assignments` hold one change, without the "change.N." of their keys.
Change read_change(const std::vector<Assignment>& assignments) {
  Change change;
  const Assignment* step = detail::find_assignment(assignments, "step");
  if (step == nullptr || !whole_number(as_typed(*step))) {
    throw std::runtime_error((step != nullptr ? *step : assignments.front()).origin +
                             ": a change needs a step, which is a whole number");
  }
  change.step = whole_number(as_typed(*step)).value_or(0);
  for (const Assignment& assignment : assignments) {
    const std::string key = detail::lower_case(assignment.key);
    if (key == "add") {
      change.add = as_typed(assignment);
      if (std::ranges::count(built_in_scene_names(), change.add) == 0)
        refuse_change(assignment, "must name a built-in scene");
    } else if (key == "restart") {
      change.restart = as_typed(assignment) == "true";
      if (!change.restart && as_typed(assignment) != "false")
        refuse_change(assignment, "takes false or true");
    } else if (key != "step") {
      change.keys.push_back(assignment);
    }
  }
  for (const Assignment& key : change.keys) check_key_of(change, key);
  return change;
}

std::string in_quotes(const std::string& text) {
  std::ostringstream written;
  written << toml::toml_formatter(toml::value<std::string>(text), toml::format_flags::allow_unicode_strings);
  return written.str();
}

std::string line_of(const Assignment& assignment) {
  const std::string key = detail::lower_case(assignment.key);
  const bool is_bare = key.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-.") == std::string::npos;
  // One key may be another's table, which only quotes allow.
  const std::string name =
      is_bare && key.find("softening") == std::string::npos ? assignment.key : in_quotes(assignment.key);
  if (const auto* text = std::get_if<std::string>(&assignment.value)) {
    return fmt::format(
        "{} = {}\n", name,
        in_quotes(detail::names_a_file(assignment) ? std::filesystem::absolute(*text).string() : *text));
  }
  const std::vector<double>& numbers = std::get<0>(assignment.value);
  return numbers.size() == 1 ? fmt::format("{} = {}\n", name, numbers.front())
                             : fmt::format("{} = [{}]\n", name, fmt::join(numbers, ", "));
}

std::string lines_of(const std::vector<Assignment>& keys) {
  std::string text;
  for (const Assignment& key : keys) {
    const Assignment* last = detail::find_assignment(keys, key.key);
    const Assignment* first =
        &*std::ranges::find(keys, detail::lower_case(key.key),
                            [](const Assignment& other) { return detail::lower_case(other.key); });
    // Components keep the order of their first keys; other keys may overlap, and the last must win.
    if (&key == (detail::component_name_in(key.key).empty() ? last : first)) text += line_of(*last);
  }
  return text;
}

}  // namespace

Change change_between(const Settings& before, const Settings& after) {
  Change change;
  for (const Parameter& parameter : parameters()) {
    if (parameter.live && parameter.read(before) != parameter.read(after)) {
      change.keys.push_back(
          detail::stored_assignment(std::string(parameter.key), parameter.read(after), "the viewer"));
    }
  }
  return change;
}

std::string scene_text(const std::vector<Assignment>& keys, std::span<const Change> changes) {
  std::string text = lines_of(keys);
  for (std::size_t i = 0; i < changes.size(); ++i) {
    const Change& change = changes[i];
    text += fmt::format("\n[change.{}]\nstep = {}\n", i + 1, change.step);
    if (!change.add.empty()) text += fmt::format("add = {}\n", in_quotes(change.add));
    if (change.restart) text += "restart = true\n";
    text += lines_of(change.keys);
  }
  return text;
}

void detail::check_changes(const Scene& scene, std::uint64_t last_step) {
  SceneConfig config;
  config.settings = scene.settings;
  for (const Change& change : scene.changes) {
    // What is added brings settings of its own, so later changes cannot be judged yet.
    if (change.step > last_step || !change.add.empty()) return;
    naming_file(fmt::format("{}, after step {}", scene.name, change.step), [&] {
      assign(change.keys, config);
      check_input(config.settings);
    });
  }
}

std::vector<Change> detail::take_changes(std::vector<Assignment>& assignments) {
  constexpr std::string_view prefix = "change.";
  const auto is_of_change = [&](const Assignment& assignment) {
    return lower_case(assignment.key).starts_with(prefix);
  };
  std::map<std::uint64_t, std::vector<Assignment>> tables;
  for (Assignment assignment : assignments) {
    if (!is_of_change(assignment)) continue;
    const std::size_t end = assignment.key.find('.', prefix.size());
    const auto number =
        whole_number(std::string_view(assignment.key).substr(prefix.size(), end - prefix.size()));
    if (!number || end == std::string::npos)
      refuse_change(assignment, "belongs in a numbered table, such as [change.1]");
    assignment.key.erase(0, end + 1);
    tables[number.value_or(0)].push_back(assignment);
  }
  std::erase_if(assignments, is_of_change);

  std::vector<Change> changes;
  changes.reserve(tables.size());
  for (const auto& [number, keys] : tables) changes.push_back(read_change(keys));
  std::ranges::stable_sort(changes, {}, &Change::step);
  return changes;
}

}  // namespace starling::sim
