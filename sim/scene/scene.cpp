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

#include "sim/generate/models.hpp"
#include "sim/io/file_error.hpp"
#include "sim/io/particle_file.hpp"
#include "sim/scene/assignment.hpp"
#include "sim/scene/built_in.hpp"
#include "sim/scene/file_scene.hpp"
#include "sim/scene/nearest_name.hpp"
#include "sim/scene/periodic_box.hpp"

namespace starling::sim {
namespace {

namespace fs = std::filesystem;
using detail::Assignment;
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
    if (lower_case(assignment.key) == "input.file" && file != nullptr && !file->empty()) {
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

const Model& find_model(const std::string& name, const std::string& origin) {
  std::vector<std::string_view> names;
  for (const Model& model : models()) {
    if (model.name == lower_case(name)) {
      return model;
    }
    names.push_back(model.name);
  }
  throw std::runtime_error(
      fmt::format("{}: generate.model must be one of {}, not \"{}\"", origin, fmt::join(names, ", "), name));
}

/// Gives `scene` its particles and units, and returns the model's own defaults.
Assignments start_from_model(const Recipe& recipe, const Assignments& users, Scene& scene) {
  const Model& model = find_model(recipe.model, find_assignment(users, "generate.model")->origin);
  const double constant = find_assignment(users, "units.G") != nullptr ? recipe.settings.gravity.constant
                                                                       : model.gravitational_constant;
  const ModelRequest request{.count = recipe.count,
                             .seed = recipe.seed,
                             .gravitational_constant = constant,
                             .box = recipe.settings.box};
  scene.particles = naming_file(scene.name, [&] { return model.generate(request); });
  scene.units = Units::with_gravitational_constant(constant);

  const PerType<double> softening = model.softening(request);
  return {{.key = "units.G", .value = std::vector{constant}, .origin = recipe.model},
          {.key = "gravity.softening",
           .value = std::vector(softening.begin(), softening.end()),
           .origin = recipe.model}};
}

void require_one_source(const Recipe& recipe, const Assignments& users, const std::string& input) {
  if (recipe.input_file.empty() && recipe.model.empty()) {
    throw std::runtime_error(input + ": a scene needs either input.file or generate.model");
  }
  for (const Assignment& assignment : users) {
    if (!recipe.input_file.empty() && lower_case(assignment.key).starts_with("generate.")) {
      throw std::runtime_error(fmt::format("{}: {} cannot be used, as the particles come from the file {}",
                                           assignment.origin, assignment.key, recipe.input_file));
    }
  }
}

}  // namespace

std::vector<std::string> built_in_scene_names() {
  std::vector<std::string> names;
  for (const auto& [file, text] : detail::built_in_scenes()) {
    names.push_back(fs::path(file).stem().string());
  }
  return names;
}

Scene load_scene(const std::string& input, const std::vector<std::string>& overrides) {
  Scene scene;
  scene.name = fs::path(input).stem().string();
  Assignments users = read_input(input, scene);
  std::ranges::transform(overrides, std::back_inserter(users), detail::parse_override);

  // A first pass finds the source, and any mistake before time is spent on particles.
  Recipe recipe;
  assign(users, recipe);
  require_one_source(recipe, users, input);

  Assignments all = recipe.model.empty() ? detail::start_from_file(recipe.input_file, users, scene)
                                         : start_from_model(recipe, users, scene);
  all.insert(all.end(), users.begin(), users.end());
  assign(all, recipe);

  if (const Assignment* periodic = find_assignment(all, "box.periodic")) {
    detail::require_size_if_periodic(recipe.settings.box, periodic->origin);
  }

  scene.settings = recipe.settings;
  detail::note_particles_outside_box(scene);
  scene.output_interval = recipe.output_interval;
  if (find_assignment(all, "time.end") != nullptr) {
    scene.end_time = recipe.end_time;
  }
  return scene;
}

}  // namespace starling::sim
