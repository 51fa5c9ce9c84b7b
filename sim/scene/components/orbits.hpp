// Where a scene's components will go, as a sketch that needs no particles: each is a rigid sphere, and there
// is no dynamical friction.
#pragma once

#include <span>
#include <vector>

#include "sim/scene/components/component.hpp"

namespace starling::sim::detail {

/// A path for each body, from its start until `duration` has passed or a few thousand steps have. None if
/// there is nothing to orbit. `of_files` stands for the components that are files, by their numbers.
std::vector<std::vector<Vector3d>> sketch_orbits(std::vector<Component> components, const Settings& settings,
                                                 std::span<const Body> of_files, double duration);

}  // namespace starling::sim::detail
