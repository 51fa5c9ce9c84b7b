// The forces on a disc, averaged around rings, and the vertical dispersion that balances them. G is 1.
#pragma once

#include "sim/generate/equilibrium/well.hpp"

namespace starling::sim::detail {

/// With its layers, and without the surface density.
DiscSupport support_in(const Well& well, const DiscShape& disc, ParticleType type);

}  // namespace starling::sim::detail
