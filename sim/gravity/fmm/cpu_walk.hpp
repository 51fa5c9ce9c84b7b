// The FMM's downward pass on the CPU. It is the same dual tree walk as far_field_kernel.hpp, but depth first,
// with an OpenMP task for each large subtree and the interaction lists on the heap.
#pragma once

#include "sim/gravity/fmm/fmm_arrays.hpp"

namespace starling::sim::detail {

void find_field_on_cpu(const FmmArrays& gravity);

}  // namespace starling::sim::detail
