// A value comes from the last of these to give it: the defaults, the model or particle file, the scene file,
// the overrides.
#include "sim/scene/scene.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "sim/io/particle_file.hpp"
#include "sim/io/storage/file_error.hpp"
#include "sim/particles/allocate.hpp"
#include "sim/particles/slices.hpp"
#include "sim/run/check_input.hpp"
#include "sim/scene/components/bodies.hpp"
#include "sim/scene/components/common_physics.hpp"
#include "sim/scene/components/cosmology.hpp"
#include "sim/scene/components/equilibrium.hpp"
#include "sim/scene/components/field_orbits.hpp"
#include "sim/scene/components/file_gas.hpp"
#include "sim/scene/components/file_scene.hpp"
#include "sim/scene/components/merge.hpp"
#include "sim/scene/components/model_scene.hpp"
#include "sim/scene/components/periodic_box.hpp"
#include "sim/scene/components/placement.hpp"
#include "sim/scene/components/scene_units.hpp"
#include "sim/scene/components/softening.hpp"
#include "sim/scene/keys/assignment.hpp"
#include "sim/scene/keys/field_keys.hpp"
#include "sim/scene/keys/picture_keys.hpp"
#include "sim/scene/keys/subgrid_keys.hpp"
#include "sim/scene/loading.hpp"

namespace starling::sim {
namespace {

using detail::Assignment;
using detail::Component;
using detail::find_assignment;
using Assignments = std::vector<Assignment>;

constexpr double matrix_viscosity_floor = 0.15;

void read_files(std::vector<Component>& components, const Assignments& users, Scene& scene) {
  for (Component& component : components) {
    if (component.model == nullptr) {
      detail::read_component(component, users, scene);
    }
  }
  detail::state_cosmology(components, users, scene);
}

void convert_to_scene_units(std::vector<Component>& components, Assignments& users, Scene& scene) {
  if (detail::convert_quantities(users, scene.units) && !(scene.has_units && scene.units.is_galactic())) {
    scene.notes.push_back(scene.has_units
                              ? "values with units are converted to the scene's: " + scene.units.describe()
                              : detail::note_on_made_up_units(scene));
  }
  for (Component& component : components) {
    if (detail::convert_quantities(component.assignments, scene.units))
      assign(component.assignments, component.config);
  }
  for (Change& change : scene.changes) detail::convert_quantities(change.keys, scene.units);
}

/// A file's keys outrank the defaults that go with the user's choice of kernel or scheme.
void note_kept_gas_keys(const Assignments& all, const Assignments& users, Scene& scene) {
  const GasSettings& gas = scene.settings.gas;
  const auto note = [&](const char* chosen, const char* kept, bool differs, const auto& usual) {
    if (differs && find_assignment(users, chosen) != nullptr && find_assignment(users, kept) == nullptr &&
        find_assignment(all, kept) != nullptr)
      scene.notes.push_back(
          fmt::format("{} stays as the file has it, though {} is usual with this {}", kept, usual, chosen));
  };
  const bool is_matrix = gas.scheme == GasScheme::matrix;
  note("gas.kernel", "gas.neighbours", gas.neighbours != usual_neighbours(gas.kernel),
       usual_neighbours(gas.kernel));
  note("gas.scheme", "gas.kernel", is_matrix && gas.kernel == GasKernel::cubic, "wendland-c2");
  note("gas.scheme", "gas.viscosity_floor", is_matrix && gas.viscosity_floor < matrix_viscosity_floor,
       matrix_viscosity_floor);
}

/// All but the softening. Only `input.file` brings the settings of its own run. Returns the keys that were
/// given.
Assignments decide_settings(std::vector<Component>& components, const Assignments& users, double G,
                            Scene& scene) {
  Assignments all = detail::keys_for_materials(components, users);
  std::ranges::copy(detail::keys_for_stars(components), std::back_inserter(all));
  if (components.front().name.empty()) {
    std::ranges::copy(detail::stated_by_file(components.front(), users), std::back_inserter(all));
    std::ranges::copy(detail::box_of_model(components.front()), std::back_inserter(all));
  }
  std::ranges::copy(detail::stated_gamma(components, users), std::back_inserter(all));
  scene.settings = detail::take_run_keys(all, users, detail::component_names(components), scene);
  scene.settings.gravity.constant = G;
  detail::take_fields(all, users, scene);
  std::ranges::copy(users, std::back_inserter(all));
  detail::take_cooling_tables(users, scene);
  detail::take_materials_of(components, all, users, scene);
  if (GasSettings& gas = scene.settings.gas; gas.scheme == GasScheme::matrix) {
    if (find_assignment(all, "gas.kernel") == nullptr) gas.kernel = GasKernel::wendland_c2;
    if (find_assignment(all, "gas.viscosity_floor") == nullptr) gas.viscosity_floor = matrix_viscosity_floor;
  }
  if (find_assignment(all, "gas.neighbours") == nullptr) {
    scene.settings.gas.neighbours = usual_neighbours(scene.settings.gas.kernel);
  }
  note_kept_gas_keys(all, users, scene);
  if (const Assignment *steps = find_assignment(users, "time.steps"),
      *end = find_assignment(users, "time.end");
      steps != nullptr && end != nullptr && end > steps && end->origin.starts_with("--set"))
    scene.notes.emplace_back("the scene's time.steps outranks time.end");
  if (const Assignment* periodic = find_assignment(all, "box.periodic")) {
    detail::require_size_if_periodic(scene.settings.box, periodic->origin);
  }
  return all;
}

RunSize size_of(const std::vector<Component>& components) {
  RunSize size;
  size.has_components = components.size() > 1;
  for (const Component& component : components) {
    const Particles& read = component.content.particles;
    const Model* model = component.model;
    size.particles += model != nullptr ? model->count(component.config.request) : detail::total_count(read);
    size.has_stored_ids |= !detail::ids_count_up(read);
    size.has_galaxies |= model != nullptr && model->is_galactic;
    size.has_gas |=
        model != nullptr ? model->makes_gas(component.config.request) : detail::has_energies(read);
  }
  return size;
}

/// What is added takes only G from the run, and so can have no units, materials or expansion of its own.
RunSize size_added_by(const Change& change) {
  const auto components =
      detail::find_components(detail::read_keys(change.add, change.keys).keys, change.add);
  for (const Component& component : components) {
    if (component.model != nullptr && (component.model->is_cosmic || component.model->has_materials()))
      throw std::runtime_error(fmt::format(
          "add cannot bring a {} into a run; it must be there from the start", component.model->name));
  }
  return size_of(components);
}

/// At the start and after each change that adds particles, so that no run gets halfway and then cannot go on.
void check_sizes(RunSize size, const Scene& scene, const LoadOptions& options) {
  const auto check = [&](const std::string& when) {
    naming_file(when, [&] {
      if (options.check_size) options.check_size(size, scene);
      require_room_for(size.particles, options.ranks);
    });
  };
  check(scene.name);
  for (const Change& change : scene.changes) {
    if (change.add.empty()) continue;
    const std::string when = fmt::format("{}, after step {}", scene.name, change.step);
    const RunSize added = naming_file(when, [&] { return size_added_by(change); });
    size.particles += added.particles;
    size.has_gas |= added.has_gas;
    size.has_galaxies |= added.has_galaxies;
    size.has_components = true;
    check(when);
  }
}

void decide_softening(std::vector<Component>& components, const Assignments& users, Scene& scene) {
  const bool are_points = std::ranges::all_of(components, [](const Component& component) {
    return component.model == nullptr && are_few_bodies(component.content.particles);
  });
  for (Component& component : components) {
    if (component.model == nullptr) {
      detail::decide_file_softening(component, users, are_points, scene);
    }
  }
  SceneConfig config;
  config.settings.gravity.softening = detail::common_softening(components, users, scene);
  assign(users, config);
  scene.settings.gravity.softening = config.settings.gravity.softening;
}

/// From a scene that has only its keys.
Scene complete(Scene scene, std::vector<Component> components, const LoadOptions& options) {
  Assignments users = scene.keys;
  std::ranges::for_each(components, detail::check_placement);
  for (Component& component : components) component.ranks = options.ranks;
  read_files(components, users, scene);
  const auto require_runnable = [&] {
    if (!scene.why_it_cannot_run.empty() && !options.only_to_show)
      throw std::runtime_error(scene.why_it_cannot_run);
  };
  require_runnable();

  const double constant = decide_units(components, users, scene);
  convert_to_scene_units(components, users, scene);
  weigh_bodies(components, scene.units);
  const Assignments given = decide_settings(components, users, constant, scene);
  check_expansion(components.front(), scene);
  require_runnable();
  check_sizes(size_of(components), scene, options);

  for (Component& component : components) {
    if (component.model != nullptr) {
      prepare_model(component, scene);
      if (component.parts.empty()) generate_component(component, options.only_samples);
    } else {
      naming_file(component.label(), [&] { find_internal_energies(component, scene); });
    }
  }
  decide_softening(components, users, scene);
  detail::choose_subgrid_defaults(given, scene);
  limit_smoothing_length(components, given, scene);
  settle_bodies(components, scene, options);
  const std::vector<std::string> balance =
      generate_in_equilibrium(components, scene.settings, options.only_samples);
  place_components(components, scene.settings);
  const double look_back = detail::look_back_of(components);
  merge_components(std::move(components), scene, options.only_samples);
  std::ranges::copy(balance, std::back_inserter(scene.notes));
  if (look_back > 0) {
    scene.particles.time = -look_back;
    if (!scene.end_time && !scene.end_step) scene.end_time = 0;
  }
  if (!scene.why_it_cannot_run.empty() && !options.only_to_measure) detail::drop_materials_if_lacking(scene);
  detail::note_field_in_box(scene);
  if (!options.only_samples) detail::note_particles_outside_box(scene);
  return scene;
}

}  // namespace

Scene load_scene(const std::string& input, const std::vector<std::string>& overrides,
                 const LoadOptions& options) {
  return detail::load_scene_with(input, detail::parse_overrides(overrides), options);
}

std::string detail::note_on_made_up_units(const Scene& scene) {
  return fmt::format(
      "a value has a unit, but the scene has none, so it is converted to made-up ones ({}); say what the "
      "scene's numbers mean with units.G and two of units.length, units.mass and units.velocity",
      scene.units.describe());
}

Settings detail::take_run_keys(Assignments stored, const Assignments& users,
                               const std::vector<std::string>& components, Scene& scene) {
  // The user's key frames are a path of their own.
  const auto is_of_key_frame = [](const Assignment& key) { return !key_frame_table_in(key.key).empty(); };
  if (std::ranges::any_of(users, is_of_key_frame)) std::erase_if(stored, is_of_key_frame);
  Assignments assignments = std::move(stored);
  std::ranges::copy(users, std::back_inserter(assignments));

  SceneConfig config;
  assign(assignments, config);
  scene.output = config.output;
  scene.picture = read_picture_keys(assignments, components);
  if (find_assignment(assignments, "time.steps") != nullptr) scene.end_step = config.end_step;
  if (find_assignment(assignments, "time.end") != nullptr) scene.end_time = config.end_time;
  complete_cosmology(assignments, config.settings.cosmology, scene);
  return config.settings;
}

void detail::take_fields(const Assignments& stored, const Assignments& users, Scene& scene) {
  ExternalSettings& external = scene.settings.external;
  external.fields = read_field_keys(stored, users, scene.settings.gravity.constant, scene);
  if (external.fields.empty()) return;
  check_input(external);
  find_paths_of_satellites(external, scene.settings.gravity.constant);
}

Scene detail::load_scene_with(const std::string& input, const Assignments& overrides,
                              const LoadOptions& options) {
  Scene scene = read_keys(input, overrides);
  std::vector<Component> components = find_components(scene.keys, input);
  return complete(std::move(scene), std::move(components), options);
}

Scene detail::load_scene_from_keys(Scene keys, const LoadOptions& options) {
  std::vector<Component> components = find_components(keys.keys, keys.name);
  return complete(std::move(keys), std::move(components), options);
}

Scene detail::load_scene_with(ParticleFile given, const Assignments& overrides, const LoadOptions& options) {
  Scene scene = keys_for_particles(given.format, overrides);
  std::vector<Component> components = find_components(scene.keys, scene.name);
  components.front().content = std::move(given);
  return complete(std::move(scene), std::move(components), options);
}

}  // namespace starling::sim
