#include "sim/scene/labels.hpp"

#include "sim/scene/parameters.hpp"

namespace starling::sim {

SnapshotLabels snapshot_labels(const Scene& scene) {
  Recipe recipe;
  recipe.settings = scene.settings;
  recipe.picture = scene.picture;
  recipe.end_time = scene.end_time.value_or(0);
  recipe.output_interval = scene.output_interval;

  SceneKeys keys;
  for (const Parameter& parameter : parameters()) {
    if (!parameter.is_of_component()) {
      keys[std::string(parameter.key)] = parameter.numbers(recipe);
    }
  }
  keys.erase("time.steps");
  if (!scene.end_time) {
    keys.erase("time.end");
  }
  return {.units = scene.units,
          .gravity = scene.settings.gravity,
          .keys = keys,
          .box = scene.settings.box,
          .kernel = scene.settings.gas.kernel};
}

}  // namespace starling::sim
