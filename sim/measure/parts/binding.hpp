// How deep the well is that holds a part, taken as round.
#pragma once

#include <span>
#include <vector>

#include "sim/measure/parts/part_kernels.hpp"

namespace starling::sim::detail {

struct ExternalPotential;

/// In each shell, of a part with these shares in them and this G times its mass.
std::vector<double> depths_of_shells(std::span<const double> shares, double gm, double softening);

/// The same of the external fields, or nothing unless they pull a sphere of this radius together more than
/// they pull it away. The fields are in the user's units.
std::vector<double> external_depths(const ExternalPotential& external, const InternalUnits& units,
                                    const Vector3d& centre, double radius);

}  // namespace starling::sim::detail
