// Lets a substep with few active particles cost little. Only live nodes, which hold particles that begin or
// end a step, are fitted to their particles anew. The others coast: they move with their centres of mass, as
// in GADGET-2 (Springel 2005, MNRAS 364, 1105), and keep their multipoles. What they miss is counted as blur,
// which the MAC adds to its estimate of the error. The particles in them are not touched at all.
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

/// Each node either coasts for the substep, or is listed as live. The count must start as zero.
STARLING_INLINE void coast_or_list(const TreeArrays& tree, Index index, Level first_live, double drift) {
  const Coasting& coasting = tree.coasting;
  Node node = tree.node[index];
  if (tree.level[index] < first_live) {
    const NodeMotion motion = coasting.motion[index];
    const Blur before = coasting.blur[index];
    const auto time = static_cast<float>(drift);
    const float distance = before.distance + time * motion.spread;
    node.set_centre(node.centre() + drift * vector_cast<double>(motion.velocity));
    tree.node[index] = node;
    // An even shear that moves the rim by d changes the moments by about (radius + d) d. Unlike the errors of
    // truncation those of neighbouring nodes add up, so they count twice.
    constexpr float coherence = 2;
    coasting.blur[index] = {
        distance,
        before.moment + coherence * (node.radius + before.distance + distance) * time * motion.spread,
        before.age + time};
  } else if (node.is_leaf()) {
    coasting.live_leaves[simt::atomic_add(coasting.live_count, 1)] = index;
  } else {
    const Range children = node.children.range();
    std::uint8_t live = 0;
    for (Index child = children.first; child < children.end(); ++child)
      live += tree.level[child] >= first_live ? 1 : 0;
    coasting.live_children[index] = live;
  }
}

}  // namespace starling::sim::detail
