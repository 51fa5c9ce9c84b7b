// The units and the G that a scene's components share. Nothing is converted, so what cannot agree is refused.
#pragma once

#include <vector>

#include "sim/scene/components/component.hpp"
#include "sim/scene/scene.hpp"

namespace starling::sim::detail {

/// Gives the scene its units, and returns G. The files must have been read.
double decide_units(const std::vector<Component>& components, const std::vector<Assignment>& users,
                    Scene& scene);

}  // namespace starling::sim::detail
