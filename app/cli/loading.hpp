// How the commands get their scene.
#pragma once

#include "app/cli/commands.hpp"
#include "app/cli/log.hpp"
#include "sim/scene/scene.hpp"

namespace starling::app {

inline void tell_of_wait(const std::string& work) { print_log("{}\n", work); }

inline sim::Scene load_scene_for(const sim::detail::Processors& processors, const SceneOptions& options) {
  sim::LoadOptions loading = sim::LoadOptions::fitting(processors);
  loading.tell = tell_of_wait;
  return sim::load_scene(options.input, options.overrides, loading);
}

/// Takes files that cannot run, too.
inline sim::Scene load_scene_to_show(const sim::detail::Processors& processors, const SceneOptions& options) {
  sim::LoadOptions loading = sim::LoadOptions::fitting(processors);
  loading.only_to_show = true;
  loading.tell = tell_of_wait;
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
