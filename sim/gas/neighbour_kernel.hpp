// Runs a gas pass on the GPU. A warp takes a leaf, with a target in each lane, and walks the tree for the
// leaves in reach. Sources pass through shared memory as they are found, so there is no list to overflow.
#pragma once

#include "sim/gas/gas_arrays.hpp"
#include "sim/tree/warp_walk.hpp"

namespace starling::sim::detail {

template <class Pass>
struct NeighbourKernel {
  static constexpr unsigned warps = 4;
  static constexpr unsigned threads = warps * warp_size;
  static constexpr unsigned blocks_per_multiprocessor = 5;

  using Target = typename Pass::template Target<float>;
  using Sum = typename Pass::template Sum<float>;

  struct WarpShared {
    typename Pass::Source tile[warp_size];
    Index open[OpenNodes::capacity];
    Index leaves[2 * warp_size];
  };
  struct Shared {
    WarpShared of_warp[warps];
  };

  Pass pass;
  Index* tickets;

  template <class Context>
  STARLING_DEVICE void operator()(const Context& context, Shared& shared) const {
    const TreeArrays& tree = pass.gas.tree;
    const Index leaves = tree.leaves().value();
    for (;;) {
      const Index leaf = simt::draw_warp_ticket(context, tickets);
      if (leaf >= leaves) return;
      const Index node = tree.leaf_node[leaf];
      const Index particle = tree.particles[node].first + context.lane();
      bool is_active = particle < tree.particles[node].end() && pass.gas.particles.is_gas(particle);
      Target target = is_active ? pass.begin(particle, node) : Target{};
      typename Pass::Search search{};
      while (context.ballot(is_active) != 0) {
        Neighbourhood<Pass> around{
            tree.node[node],
            simt::warp_reduce(context, is_active ? Box<float>::around(target.offset) : Box<float>::empty(),
                              Enclose{}),
            simt::warp_reduce(context, is_active ? target.h : 0, primitives::Max{})};
        Sum sum{};
        for (std::uint32_t images = images_in_reach(context, around); images != 0; images &= images - 1) {
          around.centre = pass.gas.images.facing(tree.node[node], simt::lowest_one(images));
          add_neighbours(context, shared.of_warp[context.warp()], around, target, sum);
        }
        if (is_active) is_active = !pass.finish(particle, target, sum, search);
      }
    }
  }

 private:
  /// A bit for each of the 27 images or fewer.
  template <class Context>
  STARLING_DEVICE std::uint32_t images_in_reach(const Context& context,
                                                const Neighbourhood<Pass>& around) const {
    const Images& images = pass.gas.images;
    if (images.count == 1) return 1;
    return context.ballot(
        context.lane() < images.count &&
        around.touches(pass.gas, 0,
                       pass.gas.tree.node[0].seen_from(images.facing(around.centre, context.lane()))));
  }

  template <class Context>
  STARLING_DEVICE void add_neighbours(const Context& context, WarpShared& shared,
                                      const Neighbourhood<Pass>& around, const Target& target,
                                      Sum& sum) const {
    OpenNodes open(shared.open);
    WarpStack leaves{shared.leaves};
    for (Index candidate = context.lane() == 0 ? 0 : no_node;; candidate = open.next(context)) {
      Node node{};
      bool is_near = false;
      if (candidate != no_node) {
        node = pass.gas.tree.node[candidate];
        is_near = around.touches(pass.gas, candidate, node.seen_from(around.centre));
      }
      open.open_if(context, is_near && !node.is_leaf(), node.children);
      leaves.push_if(context, is_near && node.is_leaf(), candidate);
      while (leaves.size >= (open.empty() ? 1 : warp_size)) {
        add_leaves(context, shared, around, leaves.pop(context), target, sum);
      }
      if (open.empty()) return;
    }
  }

  /// Each lane brings one leaf, or `no_node`.
  template <class Context>
  STARLING_DEVICE void add_leaves(const Context& context, WarpShared& shared,
                                  const Neighbourhood<Pass>& around, Index leaf, const Target& target,
                                  Sum& sum) const {
    const TreeArrays& tree = pass.gas.tree;
    const Vector3f shift = leaf != no_node ? tree.node[leaf].seen_from(around.centre) : Vector3f{};
    for (Deal deal(context, leaf != no_node ? tree.particles[leaf] : Range{}); deal.remaining() > 0;) {
      const Deal::Hand hand = deal.next(context);
      Vector3f offset = simt::shuffle(context, shift, hand.from_lane);
      if (hand.item != no_node) offset += tree.body[hand.item].offset;
      const bool is_near = hand.item != no_node && around.holds(pass.gas, hand.item, offset);
      const std::uint32_t lanes = context.ballot(is_near);
      if (is_near) shared.tile[simt::rank_among(context, lanes)] = pass.source(hand.item, offset);
      context.sync_warp();
      for (unsigned slot = 0; slot < simt::count_ones(lanes); ++slot)
        pass.add(sum, target, shared.tile[slot]);
      context.sync_warp();
    }
  }
};

}  // namespace starling::sim::detail
