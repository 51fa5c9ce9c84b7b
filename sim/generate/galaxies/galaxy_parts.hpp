// A disc galaxy as parts, whose velocities are found for whatever potential they lie in.
#pragma once

#include <vector>

#include "sim/generate/equilibrium/part.hpp"
#include "sim/generate/models.hpp"

namespace starling::sim::detail {

/// Those that it has of a halo, a disc, a bulge, a thick disc and a black hole, in that order.
std::vector<Part> galaxy_parts(const ModelRequest& request);

/// The default softenings for 100,000 particles, allowing for parts that have counts of their own.
PerType<double> galaxy_softening(const ModelRequest& request);

}  // namespace starling::sim::detail
