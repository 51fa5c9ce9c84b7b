// Compiled once for each instruction set, which STARLING_LOOPS and STARLING_INSTRUCTION_SET name.
#include "sim/lanes/gas_loop.hpp"
#include "sim/lanes/gravity_loops.hpp"

namespace starling::sim::detail {

extern const LaneLoops STARLING_LOOPS;
const LaneLoops STARLING_LOOPS{
    STARLING_INSTRUCTION_SET, {translate, finish_leaf}, {run_gas_pass<DensityPass>, run_gas_pass<ForcePass>}};

}  // namespace starling::sim::detail
