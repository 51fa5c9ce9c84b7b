// Making room for particles on the host, and refusing at once a number that cannot fit.
#pragma once

#include <cstdint>

#include "sim/particles/particles.hpp"

namespace starling::sim {

enum class WithGas : bool { no, yes };

/// Throws if `count` is beyond the limit, or a run of that size beyond this machine's memory.
void require_room_for(std::uint64_t count, const detail::Communicator& ranks = {});

/// This rank's even slice, with the fields that a simulation starts from, all zero. Checks the room first.
/// Needs no messages.
Particles allocate_particles(std::uint64_t total, WithGas gas, const detail::Communicator& ranks = {});

}  // namespace starling::sim
