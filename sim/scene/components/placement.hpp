// Turns and moves components as their `place` keys say. One with no such key is left untouched.
#pragma once

#include <vector>

#include "sim/scene/components/component.hpp"

namespace starling::sim::detail {

/// Refuses keys that contradict each other. Needs no particles.
void check_placement(const Component& component);

/// How long before today the run starts. Zero unless some are placed by where they are today.
double look_back_of(std::span<const Component> components);

/// In order. Components recoil from one that orbits them, so that the centre of mass of them all is where
/// theirs was, and moves as it did.
void place_components(std::vector<Component>& components, const Settings& settings);

}  // namespace starling::sim::detail
