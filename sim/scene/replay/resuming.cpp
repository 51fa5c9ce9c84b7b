#include "sim/scene/replay/resuming.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>

#include "sim/host/words.hpp"
#include "sim/scene/components/component.hpp"
#include "sim/scene/keys/material_keys.hpp"
#include "sim/scene/keys/subgrid_keys.hpp"
#include "sim/scene/loading.hpp"
#include "sim/units/quantity.hpp"

namespace starling::sim {
namespace {

using detail::Assignment;

bool may_change_on_resuming(const Assignment& assignment) {
  const std::string key = detail::lower_case(assignment.key);
  return key == "time.end" || key == "time.steps" || key.starts_with("output.") ||
         key.starts_with("checkpoint.") || detail::parameter_of(assignment).is_for_the_eye();
}

std::string identity_lines(const std::vector<Assignment>& assignments, const std::string& prefix) {
  std::map<std::string, std::string> values;
  for (const Assignment& assignment : assignments) {
    if (may_change_on_resuming(assignment)) continue;
    const std::string key = detail::lower_case(assignment.key);
    const std::string value = detail::plain_value(assignment);
    values[key] = detail::names_a_file(assignment) ? std::filesystem::path(value).filename().string() : value;
  }
  std::string lines;
  for (const auto& [key, value] : values) lines += fmt::format("{}{} = {}\n", prefix, key, value);
  return lines;
}

using Entries = std::map<std::string, std::string>;

/// The first release wrote neither this nor the files' content and place, and had GADGET's parsec and Sun.
constexpr const char* constants_entry = "constants";

/// From what stands before " = " in each line to what follows it.
Entries entries_of(const std::string& text) {
  Entries entries;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    const std::size_t equals = std::min(line.find(" = "), line.size());
    // Two changes at one step may set the same key.
    entries[line.substr(0, equals)] += line.substr(equals);
  }
  return entries;
}

std::string value_in(const Entries& entries, const std::string& name) {
  const auto found = entries.find(name);
  return found == entries.end() || found->second.empty() ? "" : found->second.substr(3);
}

/// GADGET's solar mass is 3e-4 above the IAU's.
bool agree_but_for_constants(const std::string& first, const std::string& second) {
  std::istringstream firsts(first);
  std::istringstream seconds(second);
  for (std::string a, b; std::getline(firsts, a, ',') && std::getline(seconds, b, ',');) {
    const std::optional<Quantity> x = parse_quantity(a);
    const std::optional<Quantity> y = parse_quantity(b);
    if (!x || !y || std::abs(x->number - y->number) > 4e-4 * std::abs(x->number)) return false;
    if (x->number != y->number && x->number == std::floor(x->number) && y->number == std::floor(y->number) &&
        x->number < 1e16)
      return false;  // counts and seeds
  }
  return !first.empty() && !second.empty();
}

/// The keys need not name these files, so they are no part of a run's identity.
void require_same_tables(const Checkpoint& checkpoint, const Settings& settings) {
  const auto then = checkpoint.stats.find("tables_checksum");
  if (then == checkpoint.stats.end() ||
      then->second == std::vector{static_cast<double>(detail::checksum_of_tables(settings))})
    return;
  throw std::runtime_error(
      "the run started with other tables of materials than are now in gas.tables, or beside its input; put "
      "those back, or start a new run from a snapshot");
}

}  // namespace

RunIdentity::RunIdentity(const std::string& input, const std::vector<std::string>& overrides,
                         const detail::Communicator& ranks)
    : given_(detail::read_keys(input, detail::parse_overrides(overrides))) {
  std::vector<Assignment> keys = given_.keys;
  // A built-in scene counts by its name, since a later Starling may tune it.
  if (!built_in_scene_text(input).empty()) {
    fixed_lines_ = fmt::format("the scene {}\n", detail::lower_case(input));
    std::erase_if(keys, [](const Assignment& key) { return !key.origin.starts_with("--set"); });
  }
  fixed_lines_ += identity_lines(keys, "") + constants_entry + " = IAU 2015\n";
  for (const Assignment& key : keys) {
    const std::string name = detail::lower_case(key.key);
    if (!detail::names_a_file(key) || name.ends_with(".spectrum") ||
        detail::find_assignment(keys, name) != &key)
      continue;
    InputFile& file = files_.emplace_back(InputFile{name, detail::plain_value(key), ""});
    try {
      if (ranks.is_first() && std::filesystem::is_regular_file(file.path))
        file.content = fingerprint_of(file.path);
    } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): reading it will say why
    }
  }
}

std::string RunIdentity::text(std::uint64_t step) const {
  std::string lines = fixed_lines_;
  for (const InputFile& file : files_) {
    if (!file.content.empty())
      lines += fmt::format("{0} content = {1}\n{0} path = {2}\n", file.key, file.content, file.path);
  }
  for (const Change& change : given_.changes) {
    if (change.step > step) break;
    const std::string prefix = fmt::format("at step {}: ", change.step);
    if (change.restart || !change.add.empty()) lines += fmt::format("{}a restart {}\n", prefix, change.add);
    lines += identity_lines(change.keys, prefix);
  }
  return lines;
}

std::string RunIdentity::difference_from(const std::string& earlier, std::uint64_t step) const {
  Entries then = entries_of(earlier);
  Entries now = entries_of(text(step));
  const auto forget = [&](const std::string& name) { return then.erase(name) + now.erase(name); };
  const bool has_old_constants = forget(constants_entry) < 2;
  for (const InputFile& file : files_) {
    const std::string content = value_in(then, file.key + " content");
    const std::string path = value_in(then, file.key + " path");
    forget(file.key + " content");
    forget(file.key + " path");
    if (content.empty()) continue;
    forget(file.key);
    if (file.content.empty() && file.path != path)
      return fmt::format("started from {}, and {} cannot be read to compare", path, file.path);
    if (!file.content.empty() && file.content != content)
      return fmt::format("started from other content ({} = {}) than {} has now", file.key, path, file.path);
  }
  for (const auto& [name, value] : then) {
    const bool is_same = now.contains(name) && now[name] == value;
    if (!is_same &&
        !(has_old_constants && agree_but_for_constants(value_in(then, name), value_in(now, name))))
      return fmt::format("has {}{}", name, value);
  }
  for (const auto& [name, value] : now) {
    if (!then.contains(name)) return fmt::format("does not have {}{}", name, value);
  }
  return {};
}

void RunIdentity::remember_inputs_of(const std::string& earlier) {
  for (InputFile& file : files_) {
    if (file.content.empty()) file.content = value_in(entries_of(earlier), file.key + " content");
  }
}

Scene RunIdentity::scene_after(const Checkpoint& checkpoint) const {
  Scene scene = given_;
  scene.units = checkpoint.units;
  for (Change& change : scene.changes) detail::convert_quantities(change.keys, scene.units);

  std::vector<Assignment> keys;
  for (const auto& [key, numbers] : checkpoint.keys)
    keys.push_back(detail::stored_assignment(key, numbers, "the checkpoint"));
  std::vector<Assignment> free_keys;
  std::ranges::copy_if(scene.keys, std::back_inserter(free_keys), may_change_on_resuming);
  detail::convert_quantities(free_keys, scene.units);
  scene.settings = detail::take_run_keys(keys, free_keys, detail::component_names(scene.keys), scene);
  scene.has_units = checkpoint.stats.contains("has_units")
                        ? checkpoint.stats.at("has_units") != std::vector{0.0}
                        : !scene.units.is_made_up();
  scene.units.is_chosen = scene.has_units;
  std::vector<Assignment> tables;
  std::ranges::copy_if(scene.keys, std::back_inserter(tables),
                       [](const Assignment& key) { return detail::names_a_file(key); });
  detail::take_fields(keys, tables, scene);
  detail::take_cooling_tables(tables, scene);
  detail::take_materials(detail::read_material_keys(keys, tables), {}, tables, scene);
  if (!scene.why_it_cannot_run.empty()) throw std::runtime_error(scene.why_it_cannot_run);
  require_same_tables(checkpoint, scene.settings);
  return scene;
}

}  // namespace starling::sim
