#include "sim/scene/resuming.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "sim/particles/words.hpp"

namespace starling::sim {
namespace {

using detail::Assignment;

bool may_change_on_resuming(const Assignment& assignment) {
  const std::string key = detail::lower_case(assignment.key);
  return key == "time.end" || key == "time.steps" || key.starts_with("output.") ||
         key.starts_with("checkpoint.") || key.starts_with("picture.");
}

std::string identity_lines(const std::vector<Assignment>& assignments, const std::string& prefix) {
  std::map<std::string, std::string> values;
  for (const Assignment& assignment : assignments) {
    if (may_change_on_resuming(assignment)) continue;
    const std::string key = detail::lower_case(assignment.key);
    const std::string value = detail::plain_value(assignment);
    values[key] = key.ends_with(".file") ? std::filesystem::path(value).filename().string() : value;
  }
  std::string lines;
  for (const auto& [key, value] : values) lines += fmt::format("{}{} = {}\n", prefix, key, value);
  return lines;
}

std::set<std::string> set_of_lines(const std::string& text) {
  std::set<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.insert(line);
  return lines;
}

}  // namespace

RunIdentity::RunIdentity(const std::string& input, const std::vector<std::string>& overrides)
    : given_(detail::read_keys(input, detail::parse_overrides(overrides))) {
  std::vector<Assignment> keys = given_.keys;
  // A built-in scene counts by its name, since a later Starling may tune it.
  if (!built_in_scene_text(input).empty()) {
    fixed_lines_ = fmt::format("the scene {}\n", detail::lower_case(input));
    std::erase_if(keys, [](const Assignment& key) { return !key.origin.starts_with("--set"); });
  }
  fixed_lines_ += identity_lines(keys, "");
}

std::string RunIdentity::text(std::uint64_t step) const {
  std::string lines = fixed_lines_;
  for (const Change& change : given_.changes) {
    if (change.step > step) break;
    const std::string prefix = fmt::format("at step {}: ", change.step);
    if (change.restart || !change.add.empty()) lines += fmt::format("{}a restart {}\n", prefix, change.add);
    lines += identity_lines(change.keys, prefix);
  }
  return lines;
}

std::string RunIdentity::difference_from(const std::string& earlier, std::uint64_t step) const {
  const std::set<std::string> then = set_of_lines(earlier);
  const std::set<std::string> now = set_of_lines(text(step));
  for (const std::string& line : then) {
    if (!now.contains(line)) return "has " + line;
  }
  for (const std::string& line : now) {
    if (!then.contains(line)) return "does not have " + line;
  }
  return {};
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
  keys.insert(keys.end(), free_keys.begin(), free_keys.end());
  scene.settings = detail::take_run_keys(keys, scene);
  return scene;
}

}  // namespace starling::sim
