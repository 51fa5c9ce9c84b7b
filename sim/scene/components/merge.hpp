// Joins the particles of a scene's components, in order, and keeps their IDs apart.
#pragma once

#include <vector>

#include "sim/scene/components/component.hpp"
#include "sim/scene/scene.hpp"

namespace starling::sim::detail {

/// The first component keeps its IDs, unless they repeat or leave no room. The others are numbered after it,
/// as they would be in full where models have made only samples.
void merge_components(std::vector<Component> components, Scene& scene, bool are_samples);

/// Tags `more` as the component after the last one of `all`, and appends it.
void add_component(Particles more, Particles& all, const Settings& settings, bool keeps_components = false);

}  // namespace starling::sim::detail
