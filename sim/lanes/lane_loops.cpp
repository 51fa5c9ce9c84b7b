// Compiled once for each instruction set, which STARLING_LOOPS and STARLING_INSTRUCTION_SET name.
#include "sim/lanes/gravity_loops.hpp"
#include "sim/lanes/neighbour_loop.hpp"

namespace starling::sim::detail {

extern const LaneLoops STARLING_LOOPS;
const LaneLoops STARLING_LOOPS{
    STARLING_INSTRUCTION_SET,
    {m2l, finish_leaf},
    {run_neighbour_pass<DensityPass>, run_neighbour_pass<ForcePass<GasScheme::standard>>,
     run_neighbour_pass<ForcePass<GasScheme::matrix>>}};

}  // namespace starling::sim::detail
