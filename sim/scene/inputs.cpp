// From what a user names, a built-in scene or a file, to its keys. No particles are read.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <stdexcept>
#include <system_error>

#include "sim/io/run_folder.hpp"
#include "sim/io/storage/file_error.hpp"
#include "sim/scene/built_in.hpp"
#include "sim/scene/keys/assignment.hpp"
#include "sim/scene/keys/nearest_name.hpp"
#include "sim/scene/loading.hpp"

namespace starling::sim {
namespace {

namespace fs = std::filesystem;
using detail::Assignment;
using detail::lower_case;
using Assignments = std::vector<Assignment>;

std::string read_scene_text(const fs::path& path) {
  constexpr std::uintmax_t most_bytes = 1'000'000;
  const std::uintmax_t bytes = fs::file_size(path);
  if (bytes == 0 || bytes > most_bytes) {
    throw std::runtime_error(bytes == 0 ? "the file is empty"
                                        : "too large for a scene, which has at most 1 MB");
  }
  std::string text(bytes, '\0');
  if (!std::ifstream(path, std::ios::binary).read(text.data(), static_cast<std::streamsize>(bytes))) {
    throw std::system_error(errno, std::generic_category());
  }
  return text;
}

Assignments read_scene_file(const fs::path& path) {
  Assignments assignments =
      detail::parse_toml_scene(naming_file(path, [&] { return read_scene_text(path); }), path.string());
  for (Assignment& assignment : assignments) {
    auto* file = std::get_if<std::string>(&assignment.value);
    if (detail::names_a_file(assignment) && file != nullptr && !file->empty()) {
      *file = (path.parent_path() / *file).string();
    }
  }
  return assignments;
}

/// Every kind of input amounts to some assignments: a particle file is a scene of one line.
Assignments read_input(const std::string& input, Scene& scene) {
  if (const std::string_view text = built_in_scene_text(input); !text.empty()) {
    return detail::parse_toml_scene(text, input);
  }
  const fs::path path = input;
  if (lower_case(path.extension().string()) == ".toml" && !is_binary_particle_file(path)) {
    scene.sources.push_back(path);
    return read_scene_file(path);
  }
  if (std::error_code ignored;
      !path.has_parent_path() && !path.has_extension() && !fs::exists(path, ignored)) {
    throw std::runtime_error(fmt::format("{}: No such file, and no such built-in scene ({})", input,
                                         fmt::join(built_in_scene_names(), ", ")));
  }
  return {{.key = "input.file", .value = input, .origin = input}};
}

void add_overrides(const Assignments& overrides, Scene& scene) {
  std::ranges::copy(overrides, std::back_inserter(scene.keys));
  scene.changes = take_changes(scene.keys);
  SceneConfig scratch;
  assign(scene.keys, scratch);
}

}  // namespace

std::vector<std::string> built_in_scene_names() {
  std::vector<std::string> names;
  for (const auto& [file, text] : detail::built_in_scenes()) {
    names.push_back(fs::path(file).stem().string());
  }
  return names;
}

std::string_view built_in_scene_text(const std::string& name) {
  const auto found = detail::built_in_scenes().find(lower_case(name) + ".toml");
  return found != detail::built_in_scenes().end() ? found->second : std::string_view();
}

std::string describe_built_in_scene(const std::string& name) {
  SceneConfig config;
  detail::assign(detail::parse_toml_scene(built_in_scene_text(name), name), config);
  return config.about.shows;
}

std::vector<fs::path> snapshots_named_by(const std::string& input) {
  return built_in_scene_text(input).empty() ? snapshots_in(input) : std::vector<fs::path>{};
}

Assignments detail::parse_overrides(const std::vector<std::string>& overrides) {
  Assignments assignments;
  std::ranges::transform(overrides, std::back_inserter(assignments), parse_override);
  return assignments;
}

Scene detail::read_keys(const std::string& input, const Assignments& overrides) {
  Scene scene;
  scene.name = fs::path(input).stem().string();
  scene.keys = read_input(input, scene);
  add_overrides(overrides, scene);
  return scene;
}

Scene detail::keys_for_particles(const std::string& name, const Assignments& overrides) {
  Scene scene;
  scene.name = name;
  scene.keys = {{.key = "input.file", .value = name, .origin = name}};
  add_overrides(overrides, scene);
  return scene;
}

}  // namespace starling::sim
