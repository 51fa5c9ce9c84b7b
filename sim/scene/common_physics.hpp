// What the components of a scene must share: units, G, the adiabatic index, and a softening for each type.
// Nothing is converted, so components that cannot agree are refused.
#pragma once

#include <vector>

#include "sim/scene/component.hpp"
#include "sim/scene/scene.hpp"

namespace starling::sim::detail {

/// Gives the scene its units, and returns G. The files must have been read.
double decide_units(const std::vector<Component>& components, const std::vector<Assignment>& users,
                    Scene& scene);

/// The adiabatic index that the files with gas state, if any do and the user does not.
std::vector<Assignment> stated_gamma(const std::vector<Component>& components,
                                     const std::vector<Assignment>& users);

/// For each type, the smallest softening of the components that have such particles.
PerType<double> common_softening(const std::vector<Component>& components,
                                 const std::vector<Assignment>& users, Scene& scene);

}  // namespace starling::sim::detail
