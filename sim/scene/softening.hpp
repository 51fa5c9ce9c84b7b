// A softening length for particles that come without one.
#pragma once

#include "sim/particles/particles.hpp"

namespace starling::sim {

/// Half the typical distance to the nearest neighbour, but at most 1% of the typical distance between any two
/// particles, so that a few bodies stay Newtonian. Always positive, and rounded to two digits.
double choose_softening(const Particles& particles);

}  // namespace starling::sim
