// A component whose particles come from a model: which keys it heeds, and making them.
#pragma once

#include "sim/scene/components/component.hpp"

namespace starling::sim::detail {

/// Finds the model that the component names, and refuses keys that it would ignore.
void choose_model(Component& component);

/// The box keys that a model's particles were made for, if any.
std::vector<Assignment> box_of_model(const Component& component);

/// Gives the component its particles and softening, to suit the scene's G and box.
void generate_component(Component& component, const Settings& settings, bool only_a_sample);

}  // namespace starling::sim::detail
