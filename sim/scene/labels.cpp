#include "sim/scene/labels.hpp"

#include "sim/particles/words.hpp"
#include "sim/scene/parameters.hpp"

namespace starling::sim {
namespace {

using detail::Assignment;

SceneKeys all_keys(const Scene& scene) {
  Recipe recipe;
  recipe.settings = scene.settings;
  recipe.picture = scene.picture;
  recipe.output = scene.output;
  recipe.units = scene.units;
  recipe.end_time = scene.end_time.value_or(0);
  recipe.end_step = scene.end_step.value_or(0);

  SceneKeys keys;
  for (const Parameter& parameter : parameters()) {
    if (!parameter.is_of_component()) keys[std::string(parameter.key)] = parameter.numbers(recipe);
  }
  if (!scene.end_time) keys.erase("time.end");
  if (!scene.end_step) keys.erase("time.steps");
  return keys;
}

}  // namespace

SceneKeys lasting_keys(const Scene& scene) {
  SceneKeys keys = all_keys(scene);
  // Files have their own place for the units, and the others belong to one job.
  for (const char* key : {"units.length", "units.mass", "units.velocity", "time.steps",
                          "output.energy_tolerance", "checkpoint.interval"}) {
    keys.erase(key);
  }
  return keys;
}

SnapshotLabels snapshot_labels(const Scene& scene) {
  std::vector<Assignment> keys = scene.keys;
  std::erase_if(keys,
                [](const Assignment& key) { return detail::lower_case(key.key).starts_with("checkpoint."); });
  return {.units = scene.units,
          .gravity = scene.settings.gravity,
          .keys = lasting_keys(scene),
          .box = scene.settings.box,
          .kernel = scene.settings.gas.kernel,
          .scene = scene_text(keys, scene.changes)};
}

std::string resolved_scene_text(const Scene& scene) {
  std::vector<Assignment> keys = scene.keys;
  detail::convert_quantities(keys, scene.units);
  std::erase_if(keys, [](const Assignment& key) { return !detail::is_of_component(key.key); });
  for (const auto& [key, numbers] : all_keys(scene))
    keys.push_back(detail::stored_assignment(key, numbers, scene.name));
  return scene_text(keys, scene.changes);
}

}  // namespace starling::sim
