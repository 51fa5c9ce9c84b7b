// Compiled once for each instruction set, which STARLING_LOOPS and STARLING_INSTRUCTION_SET name.
#include "sim/lanes/gravity_loops.hpp"
#include "sim/lanes/neighbour_loop.hpp"

namespace starling::sim::detail {

namespace {

struct InLanes {
  template <class Pass>
  static constexpr LoopOverLeaf<Pass> loop = run_neighbour_pass<Pass>;
};

}  // namespace

extern const LaneLoops STARLING_LOOPS;
constinit const LaneLoops STARLING_LOOPS{
    STARLING_INSTRUCTION_SET, {m2l, finish_leaf}, GasLoops::from<InLanes>()};

}  // namespace starling::sim::detail
