#include "sim/scene/labels.hpp"

#include <algorithm>

#include "sim/host/words.hpp"
#include "sim/scene/keys/field_keys.hpp"
#include "sim/scene/keys/material_keys.hpp"
#include "sim/scene/keys/parameters.hpp"
#include "sim/scene/keys/picture_keys.hpp"
#include "sim/scene/keys/subgrid_keys.hpp"
#include "sim/scene/loading.hpp"

namespace starling::sim {
namespace {

using detail::Assignment;

SceneKeys all_keys(const Scene& scene) {
  SceneConfig config;
  config.settings = scene.settings;
  config.output = scene.output;
  config.units = scene.units;
  config.end_time = scene.end_time.value_or(0);
  config.end_step = scene.end_step.value_or(0);

  SceneKeys keys = detail::picture_keys(scene.picture);
  for (const Parameter& parameter : parameters()) {
    if (!parameter.is_of_component() && !parameter.is_for_the_eye() &&
        !parameter.key.starts_with(detail::any_field) && !parameter.key.starts_with(detail::any_material))
      keys[std::string(parameter.key)] = parameter.numbers(config);
  }
  std::erase_if(keys, [&](const auto& entry) {
    const auto& [key, numbers] = entry;
    const bool is_cosmic = key.starts_with("cosmology.") || key == "gravity.physical_softening";
    // These correct a file or make particles, and are no settings.
    return detail::is_listed(key, " cosmology.comoving cosmology.sigma8 cosmology.n_s external.preset ") ||
           numbers.empty() || (is_cosmic && !scene.settings.cosmology.expands());
  });
  // Older releases refuse these.
  for (const char* key : {"external.friction", "time.backwards", "output.track_every", "gas.scheme",
                          "gas.correct_interfaces", "gas.disc_alpha", "picture.cut_away"}) {
    if (keys.at(key) == std::vector{0.0}) keys.erase(key);
  }
  // Materials have other defaults for these, so there a zero must be said.
  for (const char* key : {"gas.max_smoothing_length", "picture.opaque"}) {
    if (keys.at(key) == std::vector{0.0} && scene.settings.gas.eos != EquationOfState::materials)
      keys.erase(key);
  }
  if (scene.picture.ages) keys.erase("picture.ages");
  detail::store_subgrid_keys(scene.settings, keys);
  detail::store_material_keys(scene.settings, keys);
  keys.merge(detail::field_keys(scene.settings.external.fields));
  if (!scene.end_time) keys.erase("time.end");
  if (!scene.end_step) keys.erase("time.steps");
  return keys;
}

}  // namespace

SceneKeys lasting_keys(const Scene& scene) {
  SceneKeys keys = all_keys(scene);
  // Files have their own place for the units, and the others belong to one job.
  for (const char* key : {"units.length", "units.mass", "units.velocity", "time.steps",
                          "output.energy_tolerance", "output.precision", "checkpoint.interval"}) {
    keys.erase(key);
  }
  return keys;
}

SnapshotLabels snapshot_labels(const Scene& scene, std::uint64_t step) {
  std::vector<Assignment> keys = scene.keys;
  std::erase_if(keys,
                [](const Assignment& key) { return detail::lower_case(key.key).starts_with("checkpoint."); });
  SceneKeys lasting = lasting_keys(scene);
  lasting.erase("time.backwards");  // A run from a snapshot goes whichever way its own end lies.
  return {.units = scene.units,
          .gravity = scene.settings.gravity,
          .keys = std::move(lasting),
          .box = scene.settings.box,
          .kernel = scene.settings.gas.kernel,
          .scene = scene_text(keys, scene.changes),
          .changes_to_come = static_cast<int>(std::ranges::count_if(
              scene.changes, [&](const Change& change) { return change.step > step || step == 0; })),
          .kelvin_per_energy = scene.has_units && !scene.settings.cooling.is_on() &&
                                       scene.settings.gas.eos != EquationOfState::materials
                                   ? detail::kelvin_per_energy(scene, scene.output.molecular_weight)
                                   : 0,
          .cosmology = scene.cosmology,
          .is_single_precision = scene.output.is_single_precision,
          .datasets = detail::datasets_named(detail::split_at_commas(scene.output.fields))};
}

std::vector<Assignment> detail::resolved_keys(const Scene& scene) {
  std::vector<Assignment> keys = scene.keys;
  convert_quantities(keys, scene.units);
  std::erase_if(keys, [](const Assignment& key) {
    return !is_of_component(key.key) &&
           !is_listed(parameter_of(key).key,
                      " cosmology.comoving cosmology.sigma8 cosmology.n_s "
                      "output.fields output.measure field.NAME.file gas.background gas.metal_table "
                      "material.NAME.file gas.tables ");
  });
  SceneKeys settings = all_keys(scene);
  // Units that are made up would pass for chosen ones, and a file's that contradict G would be refused.
  const bool is_cosmic_model = scene.cosmology && find_assignment(keys, "generate.model") != nullptr;
  if (!scene.has_units || !scene.units.fit(scene.settings.gravity.constant) || is_cosmic_model) {
    for (const char* key : {"units.length", "units.mass", "units.velocity"}) settings.erase(key);
  }
  if (is_cosmic_model) settings.erase("units.G");
  for (const Assignment& key : keys) settings.erase(lower_case(key.key));
  for (const auto& [key, numbers] : settings) keys.push_back(stored_assignment(key, numbers, scene.name));
  return keys;
}

std::string resolved_scene_text(const Scene& scene) {
  return scene_text(detail::resolved_keys(scene), scene.changes);
}

}  // namespace starling::sim
