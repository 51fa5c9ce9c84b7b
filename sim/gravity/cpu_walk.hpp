// The downward pass on the CPU: the GPU's walk, depth first, with each subtree a task and lists on the heap.
#pragma once

#include "sim/gravity/gravity_arrays.hpp"

namespace starling::sim::detail {

void find_field_on_cpu(const GravityArrays& gravity);

}  // namespace starling::sim::detail
