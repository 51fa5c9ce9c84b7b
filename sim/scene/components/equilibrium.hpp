// Which components and fields share a centre, and so what each sphere and galaxy is in equilibrium with.
#pragma once

#include <string>
#include <vector>

#include "sim/scene/components/component.hpp"

namespace starling::sim::detail {

/// Makes the particles of the components that have `parts`, and returns notes on what they feel and ignore.
/// All others must have their particles, and the settings their softening.
std::vector<std::string> generate_in_equilibrium(std::vector<Component>& components, const Settings& settings,
                                                 bool only_samples);

}  // namespace starling::sim::detail
