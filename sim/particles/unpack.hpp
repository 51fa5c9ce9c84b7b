// From a `SavedState` to the user's particles. Any thread may call these.
#pragma once

#include <optional>

#include "sim/particles/saved_state.hpp"

namespace starling::sim::detail {

/// In the user's units and the order of the origins, without those that have been removed. Given G, it adds
/// the accelerations and potentials of the particles' own gravity.
Particles unpack_particles(const SavedState& saved, std::optional<double> G = {});

/// The row that `unpack_particles` gives the particle of this origin.
std::size_t row_of_origin(const SavedState& saved, Index origin);

}  // namespace starling::sim::detail
