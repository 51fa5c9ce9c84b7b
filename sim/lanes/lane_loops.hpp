// The CPU's hot loops. They are compiled once for each instruction set, and the best one is chosen at run
// time.
#pragma once

#include <span>

#include "sim/gravity/fmm/cpu_loops.hpp"
#include "sim/sph/cpu_loops.hpp"

namespace starling::sim::detail {

struct LaneLoops {
  const char* instruction_set;
  GravityLoops gravity;
  GasLoops gas;
};

/// Those that this processor can run, the best last.
std::span<const LaneLoops* const> supported_lane_loops();

const LaneLoops& lane_loops();

/// For tests; not while a simulation is stepping.
void use_lane_loops(const LaneLoops& loops);

}  // namespace starling::sim::detail
