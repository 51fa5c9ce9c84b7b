// The spheres as parts, whose velocities are found for whatever potential they lie in. A sharp edge would
// have no equilibrium there, so each fades beyond its cut. The mass asked for includes that tail.
#pragma once

#include <vector>

#include "sim/generate/equilibrium/part.hpp"
#include "sim/generate/models.hpp"

namespace starling::sim::detail {

std::vector<Part> plummer_parts(const ModelRequest& request);
std::vector<Part> hernquist_parts(const ModelRequest& request);
std::vector<Part> king_parts(const ModelRequest& request);
std::vector<Part> dehnen_parts(const ModelRequest& request);
std::vector<Part> nfw_parts(const ModelRequest& request);

/// The scale radius, which may follow from M200.
double nfw_radius(const ModelRequest& request);

}  // namespace starling::sim::detail
