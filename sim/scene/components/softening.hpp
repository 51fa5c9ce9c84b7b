// A softening length for particles that come without one.
#pragma once

#include <string>

#include "sim/particles/particles.hpp"

namespace starling::sim {

/// Half the typical distance to the nearest neighbour, but at most 1% of the typical distance between any two
/// particles, so that a few bodies stay Newtonian. Always positive, and rounded to two digits.
double choose_softening(const Particles& particles, std::uint64_t sampled_from = 0);

/// Too few to stand for smooth matter: planets or stars, which softening would only spoil.
bool are_few_bodies(const Particles& particles);

/// A note if this softening would weaken the force in orbits that the particles seem to be in. Otherwise
/// empty.
std::string doubt_about_softening(const Particles& particles, double softening, double G);

}  // namespace starling::sim
