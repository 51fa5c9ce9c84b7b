// Particles that are already made, as a source of gravity for those that are not.
#pragma once

#include <vector>

#include "sim/generate/equilibrium/part.hpp"

namespace starling::sim::detail {

struct RoundAverage {
  PhasePoint centre_of_mass = {};
  PhasePoint centre = {};        ///< Of the densest part.
  std::vector<Part> parts = {};  ///< About that, one for each type that has mass.
};

/// The same on any number of ranks.
RoundAverage average_over_spheres(const Particles& particles);

}  // namespace starling::sim::detail
