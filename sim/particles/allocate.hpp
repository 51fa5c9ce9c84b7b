// Making room for particles on the host, and refusing at once a number that cannot fit.
#pragma once

#include <cstdint>

#include "sim/particles/particles.hpp"

namespace starling::sim {

enum class WithGas : bool { no, yes };

/// Throws if `count` is beyond `most_particles`, or a run of that size beyond this machine's memory.
void require_room_for(std::uint64_t count);

/// The fields that a simulation starts from, all zero. Checks the room first.
Particles allocate_particles(std::uint64_t count, WithGas gas);

}  // namespace starling::sim
