// From a `SavedState` to the user's particles. For a single rank, any thread may call these.
#pragma once

#include <optional>

#include "sim/particles/saved_state.hpp"

namespace starling::sim::detail {

/// In the user's units and the order of the origins, without those that have been removed. Given G, it adds
/// the accelerations and potentials of the particles' own gravity.
Particles unpack_particles(const SavedState& all, std::optional<double> G = {});

/// Sends each slot to the rank whose slice of the origins has it. What is returned has only what
/// `unpack_particles` needs, and stands alone, so that unpacking it takes no messages.
SavedState slice_by_origin(const SavedState& saved, bool with_gravity = false);

/// Of each slot.
std::vector<std::uint64_t> origins_in(const SavedState& saved);

/// Added to an origin, it gives the ID of a particle that has no stored one.
std::uint64_t id_offset_in(const SavedState& saved);

}  // namespace starling::sim::detail
