// A component whose particles come from a model: which keys it heeds, and making them.
#pragma once

#include "sim/scene/components/component.hpp"
#include "sim/scene/scene.hpp"

namespace starling::sim::detail {

/// Finds the model that the component names, and refuses keys that it would ignore, but for those listed in
/// `shared`, which are the whole scene's.
void choose_model(Component& component, std::string_view shared);

/// Scales the models' counts so that they add up to `total`.
void share_count(const Assignment& total, std::vector<Component>& components);

/// The box keys that a model's particles were made for, if any.
std::vector<Assignment> box_of_model(const Component& component);

/// Suits the request to the scene's G and box, and gives the component its softening and any parts.
void prepare_model(Component& component, Scene& scene);

/// Gives a prepared component its particles.
void generate_component(Component& component, bool only_a_sample);

}  // namespace starling::sim::detail
