// Lets a substep with few active particles cost little. Only live nodes, which hold particles that begin or
// end a step or may be woken, are fitted to their particles anew. The others coast: they move with their
// centres of mass, as in GADGET-2 (Springel 2005, MNRAS 364, 1105), and keep their multipoles. What they miss
// is counted as blur, which the MAC adds to its estimate of the error. Neither they nor their particles are
// touched: whoever reads one moves it.
#pragma once

#include "primitives/core/atomic.hpp"
#include "sim/particles/particle_arrays.hpp"
#include "sim/tree/tree_arrays.hpp"

namespace starling::sim::detail {

/// At the end of the substep. `clock` is the tree's `lagging_clock`.
STARLING_INLINE Vector3d position_now(const ParticleArrays& particles, const Clock* clock, Index i) {
  if (clock == nullptr || particles.is_active(i)) return particles.position[i];
  return particles.position[i] + clock->drift_factor(clock->lag(particles.level[i])) * particles.velocity[i];
}

/// Makes a node live in the next substep, as those with active particles will be anyway. Returns the next one
/// to stir, which is its parent or `no_node`.
[[nodiscard]] STARLING_INLINE Index stir(const TreeArrays& tree, Index node) {
  if (node == no_node) return no_node;
  const Index parent = tree.parent[node];
  return tree.level[node] < tree.coasting.gate->first_active_level &&
                 simt::atomic_exchange(&tree.coasting.is_stirred[node], 1) == 0
             ? parent
             : no_node;
}

STARLING_INLINE bool is_live(const TreeArrays& tree, Index node) {
  const Coasting& coasting = tree.coasting;
  return tree.level[node] >= coasting.gate->first_live_level ||
         (coasting.is_stirred != nullptr && coasting.is_stirred[node] != 0);
}

/// Lists a live leaf, or counts the live children of an inner node. The count of leaves must start as zero.
STARLING_INLINE void list_if_live(const TreeArrays& tree, Index index) {
  if (!is_live(tree, index) || !tree.is_here(index)) return;
  const Coasting& coasting = tree.coasting;
  const Node node = tree.node[index];
  if (node.is_leaf()) {
    coasting.live_leaves[simt::atomic_add(&tree.counts->live_leaves, 1)] = index;
  } else {
    const Range children = node.children.range();
    std::uint8_t live = 0;
    for (Index child = children.first; child < children.end(); ++child) live += is_live(tree, child) ? 1 : 0;
    coasting.live_children[index] = live;
  }
}

}  // namespace starling::sim::detail
