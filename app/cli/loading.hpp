// How the commands get their scene.
#pragma once

#include "app/cli/commands.hpp"
#include "sim/scene/scene.hpp"

namespace starling::app {

inline sim::Scene load_scene_for(const sim::detail::Processors& processors, const SceneOptions& options) {
  return sim::load_scene(options.input, options.overrides, sim::LoadOptions::fitting(processors));
}

/// Takes files that cannot run, too.
inline sim::Scene load_scene_to_show(const sim::detail::Processors& processors, const SceneOptions& options) {
  sim::LoadOptions loading = sim::LoadOptions::fitting(processors);
  loading.only_to_show = true;
  return sim::load_scene(options.input, options.overrides, loading);
}

/// For what needs densities but no gravity.
inline sim::Simulation at_rest(const sim::Scene& scene, sim::Device device) {
  sim::Settings settings = scene.settings;
  settings.gravity.method = sim::GravityMethod::none;
  settings.sinks = {};
  return {scene.particles, settings, device};
}

}  // namespace starling::app
