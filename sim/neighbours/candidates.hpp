// The first two stages of a warp's search for neighbours: the leaves, and then those of their particles, that
// are in reach of the box around its targets.
#pragma once

#include "sim/neighbours/neighbourhood.hpp"
#include "sim/tree/warp_walk.hpp"

namespace starling::sim::detail {

struct Candidate {
  Index particle;
  Index lagging;   ///< As for a pass's `place`.
  Vector3f shift;  ///< Its leaf's centre, from that of the targets'.
};

/// In shared memory. `many_sets` is that of `OpenNodes`.
template <bool may_coast, Index most_leaves, Index most_candidates, Index many_sets>
class Candidates {
 public:
  static constexpr Index leaves_at_once = 4;  // so that their loads overlap

  struct Walk {
    OpenNodes<many_sets> open;
    int next_image = 0;
    Index earlier_leaves = 0;
    bool is_done = false;
  };

  STARLING_DEVICE Walk begin_walk() { return {OpenNodes<many_sets>(open_)}; }

  /// Goes on with the walk until the table of leaves is nearly full, and returns its size.
  template <class Context, class Pass, class Group>
  STARLING_DEVICE Index find_leaves(const Context& context, const Pass& pass, Index leaf, const Group& group,
                                    Walk& walk) {
    auto& [open, next_image, earlier_leaves, is_done] = walk;
    const NeighbourSearch& search = pass.search();
    const bool may_lag = may_coast && search.tree.is_sparse();
    const ImagesInReach images(search, leaf, group.around, may_lag);
    Node centre = open.empty() ? Node{} : images.facing(search, leaf, next_image - 1);
    Index found = 0;
    context.sync_warp();
    while (found <= most_leaves - warp_size && !is_done) {
      Index candidate = context.lane() == 0 ? 0 : no_node;
      if (open.empty()) {
        centre = images.facing(search, leaf, next_image++);
      } else {
        candidate = open.next(context);
      }
      const Index index = candidate != no_node ? candidate : 0;
      const PresentNode node = search.tree.present(index, may_lag);
      const Range particles = search.tree.particles[index];
      const Vector3f shift = node.seen_from(centre);
      bool touches = group.around.touches(search, index, shift, node.blur, may_lag) & (candidate != no_node);
      if (earlier_leaves + found >= leaves_of_a_long_walk)
        touches &= group.any_touches(context, search, index, shift, node.blur, may_lag);
      const bool is_near = touches & (particles.first != Elsewhere::pruned);
      if (touches & !is_near) simt::store_relaxed(search.tree.elsewhere.has_missed, 1);
      open.open_if(context, is_near & !node.is_leaf(), node.children);
      const std::uint32_t lanes = context.ballot(is_near & node.is_leaf());
      const Index slot = found + simt::rank_among(context, lanes);
      if (is_near & node.is_leaf()) {
        leaves_[slot] = {shift, particles.first};
        leaf_sizes_[slot] = static_cast<std::uint8_t>(particles.count);
        if constexpr (may_coast) lagging_[slot] = candidate;
      }
      found += simt::count_ones(lanes);
      is_done = open.empty() && next_image >= images.size();
    }
    earlier_leaves += found;
    if constexpr (may_coast) note_lags<Pass::wakes_sources>(context, search.tree, found);
    // Empty leaves fill the last set.
    if (context.lane() < (leaves_at_once - found % leaves_at_once) % leaves_at_once) {
      leaves_[found + context.lane()] = {};
      leaf_sizes_[found + context.lane()] = 0;
      if constexpr (may_coast) lagging_[found + context.lane()] = no_node;
    }
    return found;
  }

  /// Goes on through the leaves until the list of candidates is nearly full, and returns its size. The sets
  /// of leaves that it takes are `stride` apart.
  template <class Context, class Pass, class Around>
  STARLING_DEVICE Index find_particles(const Context& context, const Pass& pass, const Around& around,
                                       Index leaves, Index stride, Index& next_leaf) {
    Index size = 0;
    context.sync_warp();
    for (; next_leaf < leaves && size <= most_candidates - leaves_at_once * warp_size; next_leaf += stride) {
      bool is_held[leaves_at_once];
      STARLING_UNROLL
      for (Index k = 0; k < leaves_at_once; ++k) {
        const NearLeaf near = leaves_[next_leaf + k];
        const bool exists = context.lane() < leaf_sizes_[next_leaf + k];
        const Index particle = near.first + (exists ? context.lane() : 0);
        SourcePlace place = pass.place(particle, lagging_in(next_leaf + k));
        place.offset += near.shift;
        is_held[k] = around.holds(place) & exists;
      }
      STARLING_UNROLL
      for (Index k = 0; k < leaves_at_once; ++k) {
        const std::uint32_t lanes = context.ballot(is_held[k]);
        const Index slot = size + simt::rank_among(context, lanes);
        if (is_held[k])
          codes_[slot] = static_cast<std::uint16_t>((next_leaf + k) * warp_size + context.lane());
        size += simt::count_ones(lanes);
      }
    }
    return size;
  }

  STARLING_DEVICE Candidate operator[](Index place) const {
    const Index code = codes_[place];
    const NearLeaf near = leaves_[code / warp_size];
    return {near.first + code % warp_size, lagging_in(code / warp_size), near.shift};
  }

 private:
  static_assert(most_leaves % leaves_at_once == 0);

  /// Ejecta that share a leaf lie far apart and reach far, so their neighbourhood may hold a whole planet
  /// that none of them reaches, and all would wait for that one warp. So a long walk tests each target.
  static constexpr Index leaves_of_a_long_walk = 192;

  struct alignas(16) NearLeaf {
    Vector3f shift;
    Index first;
  };

  /// `lagging_` comes with all the leaves' nodes, and keeps those that lag.
  template <bool stirs, class Context>
  STARLING_DEVICE void note_lags(const Context& context, const TreeArrays& tree, Index found) {
    context.sync_warp();
    for (Index first = 0; first < found; first += warp_size) {
      const Index slot = first + context.lane();
      Index node = slot < found ? lagging_[slot] : no_node;
      if (slot < found) lagging_[slot] = tree.if_lagging(node, tree.is_sparse());
      while (stirs && context.ballot(node != no_node) != 0) node = stir(tree, node);
    }
  }

  [[nodiscard]] STARLING_DEVICE Index lagging_in(Index slot) const {
    return may_coast ? lagging_[slot] : no_node;
  }

  NearLeaf leaves_[most_leaves];
  Index lagging_[may_coast ? most_leaves : 1];
  Index open_[OpenNodes<many_sets>::capacity];
  std::uint16_t codes_[most_candidates];  ///< The leaf's number times 32, plus the place in it.
  std::uint8_t leaf_sizes_[most_leaves];
};

}  // namespace starling::sim::detail
