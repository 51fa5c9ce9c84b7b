// What the searches share in which sinks and stars act on the gas around them.
#pragma once

#include "sim/sph/gas_arrays.hpp"
#include "sim/tree/search.hpp"

namespace starling::sim::detail {

STARLING_INLINE Vector3d from_to(const GasArrays& gas, Index from, Index to) {
  const Clock* const clock = gas.search.tree.lagging_clock();
  return gas.search.box.nearest(position_now(gas.particles, clock, to) -
                                position_now(gas.particles, clock, from));
}

STARLING_INLINE Surroundings surroundings_of(const GasArrays& gas, Index leaf, Index particle) {
  const TreeArrays& tree = gas.search.tree;
  return {tree, gas.search.box, leaf, Box<float>::around(tree.body[particle].offset)};
}

/// The whole team calls visit(particle) for each of the leaf's that passes the test.
template <class Team, class Test, class Visit>
STARLING_INLINE void for_each_in(const Team& team, const TreeArrays& tree, Index leaf, const Test& test,
                                 const Visit& visit) {
  const Range range = tree.particles[leaf];
  std::uint32_t chosen = 0;
  team.share(range, [&](Index i) STARLING_INLINE_LAMBDA { chosen |= test(i) ? 1U << (i - range.first) : 0; });
  for (chosen = team.combine(chosen, primitives::Sum{}); chosen != 0; chosen &= chosen - 1)
    visit(range.first + simt::lowest_one(chosen));
}

}  // namespace starling::sim::detail
