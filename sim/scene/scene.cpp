// A value comes from the last of these to give it: the defaults, the model or particle file, the scene file,
// the overrides.
#include "sim/scene/scene.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <stdexcept>
#include <system_error>

#include "sim/io/file_error.hpp"
#include "sim/io/particle_file.hpp"
#include "sim/io/run_folder.hpp"
#include "sim/particles/allocate.hpp"
#include "sim/scene/assignment.hpp"
#include "sim/scene/built_in.hpp"
#include "sim/scene/common_physics.hpp"
#include "sim/scene/file_scene.hpp"
#include "sim/scene/merge.hpp"
#include "sim/scene/model_scene.hpp"
#include "sim/scene/nearest_name.hpp"
#include "sim/scene/periodic_box.hpp"
#include "sim/scene/placement.hpp"

namespace starling::sim {
namespace {

namespace fs = std::filesystem;
using detail::Assignment;
using detail::Component;
using detail::find_assignment;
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
    const std::string key = detail::key_in_component("input.file", detail::component_name_in(assignment.key));
    if (lower_case(assignment.key) == key && file != nullptr && !file->empty()) {
      *file = (path.parent_path() / *file).string();
    }
  }
  return assignments;
}

/// Every kind of input amounts to some assignments: a particle file is a scene of one line.
Assignments read_input(const std::string& input, Scene& scene) {
  if (const auto found = detail::built_in_scenes().find(lower_case(input) + ".toml");
      found != detail::built_in_scenes().end()) {
    return detail::parse_toml_scene(found->second, input);
  }
  const fs::path path = input;
  if (lower_case(path.extension().string()) == ".toml" && !is_particle_file(path)) {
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

void read_files(std::vector<Component>& components, const Assignments& users, Scene& scene) {
  std::uint64_t count = 0;
  for (Component& component : components) {
    if (component.model == nullptr) {
      detail::read_component(component, users, scene);
    }
    count += component.model != nullptr ? component.recipe.request.count : component.content.particles.size();
  }
  naming_file(scene.name, [&] { require_room_for(count); });
}

/// All but the softening, which needs the particles. Only `input.file` brings the settings of its own run.
void decide_settings(const std::vector<Component>& components, const Assignments& users, Scene& scene) {
  Assignments all;
  if (components.front().name.empty()) {
    all = detail::stated_by_file(components.front(), users);
    std::ranges::copy(detail::box_of_model(components.front()), std::back_inserter(all));
  }
  std::ranges::copy(detail::stated_gamma(components, users), std::back_inserter(all));
  std::ranges::copy(users, std::back_inserter(all));

  Recipe recipe;
  assign(all, recipe);
  scene.settings = recipe.settings;
  scene.settings.gravity.constant = detail::decide_units(components, users, scene);
  if (find_assignment(all, "gas.neighbours") == nullptr) {
    scene.settings.gas.neighbours = usual_neighbours(scene.settings.gas.kernel);
  }
  scene.output_interval = recipe.output_interval;
  scene.picture = recipe.picture;
  if (find_assignment(all, "time.steps") != nullptr) {
    scene.end_step = recipe.end_step;
  }
  if (find_assignment(all, "time.end") != nullptr) {
    scene.end_time = recipe.end_time;
  }
  if (const Assignment* periodic = find_assignment(all, "box.periodic")) {
    detail::require_size_if_periodic(scene.settings.box, periodic->origin);
  }
}

void decide_softening(std::vector<Component>& components, const Assignments& users, Scene& scene) {
  for (Component& component : components) {
    if (component.model == nullptr) {
      detail::decide_file_softening(component, users, scene);
    }
  }
  Recipe recipe;
  recipe.settings.gravity.softening = detail::common_softening(components, users, scene);
  assign(users, recipe);
  scene.settings.gravity.softening = recipe.settings.gravity.softening;
}

}  // namespace

std::vector<std::string> built_in_scene_names() {
  std::vector<std::string> names;
  for (const auto& [file, text] : detail::built_in_scenes()) {
    names.push_back(fs::path(file).stem().string());
  }
  return names;
}

std::string describe_built_in_scene(const std::string& name) {
  const std::string_view text = detail::built_in_scenes().at(name + ".toml");
  return std::string(text.substr(2, text.find('\n') - 2));
}

std::vector<fs::path> snapshots_named_by(const std::string& input) {
  return detail::built_in_scenes().contains(lower_case(input) + ".toml") ? std::vector<fs::path>{}
                                                                         : snapshots_in(input);
}

Scene load_scene(const std::string& input, const std::vector<std::string>& overrides) {
  Assignments more;
  std::ranges::transform(overrides, std::back_inserter(more), detail::parse_override);
  return detail::load_scene_with(input, more);
}

Scene detail::load_scene_with(const std::string& input, const Assignments& overrides) {
  Scene scene;
  scene.name = fs::path(input).stem().string();
  Assignments users = read_input(input, scene);
  std::ranges::copy(overrides, std::back_inserter(users));
  scene.changes = detail::take_changes(users);
  scene.keys = users;

  // Finds mistakes before time is spent on particles.
  Recipe scratch;
  assign(users, scratch);
  std::vector<Component> components = detail::find_components(users, input);
  std::ranges::for_each(components, detail::check_placement);

  read_files(components, users, scene);
  decide_settings(components, users, scene);
  for (Component& component : components) {
    if (component.model != nullptr) {
      detail::generate_component(component, scene.settings);
    }
  }
  decide_softening(components, users, scene);
  detail::place_components(components, scene.settings);
  detail::merge_components(std::move(components), scene);
  detail::note_particles_outside_box(scene);
  return scene;
}

}  // namespace starling::sim
