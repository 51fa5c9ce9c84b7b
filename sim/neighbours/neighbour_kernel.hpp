// Runs a neighbour pass on the GPU. A warp takes a leaf, with a target in each lane, and narrows the search
// in four stages:
//
//   leaves       that the tree walk finds in reach of the targets' box
//   candidates   those of their particles that are in reach of that box
//   a tile       every n-th candidate, in shared memory
//   a mask       for each lane, a bit for each source in the tile that is in reach of its own target
//
// Only a third of the candidates are a given target's neighbours, and each lane runs the costly formula for
// just its own. A tile is an even sample of all sides, so that the lanes have about as many. A stage that is
// full is worked off, so nothing can overflow.
//
// With few leaves the slowest sets the time, so the warps of a block then share one: all walk the tree, and
// each takes a part of what it finds.
#pragma once

#include "sim/execution/subset.hpp"
#include "sim/execution/tickets.hpp"
#include "sim/neighbours/source_tile.hpp"
#include "sim/neighbours/target_group.hpp"

namespace starling::sim::detail {

/// Substeps that may coast have a kernel of their own, so that the others pay nothing for it.
template <class Pass, bool may_coast>
struct NeighbourKernel {
  static constexpr unsigned warps = 4;
  static constexpr unsigned threads = warps * warp_size;
  static constexpr std::size_t source_bytes = sizeof(typename Pass::Source);
  static constexpr bool has_wide_sources = source_bytes > 32;
  static constexpr unsigned blocks_per_multiprocessor = may_coast ? 3 : source_bytes > 16 ? 4 : 5;
  static constexpr Index few_leaves = 4000;

  using Group = TargetGroup<Pass>;

  /// What `finish` has made of a target.
  struct Outcome {
    typename Group::Target target;
    bool is_active;
  };

  template <Index rows, Index most_leaves, Index most_candidates, Index many_sets>
  struct Tables {
    using Tile = SourceTile<Pass, rows>;
    using Found = Candidates<may_coast, most_leaves, most_candidates, many_sets>;

    Tile tile;
    Found candidates;
  };
  template <class WarpTables>
  struct BlockShared {
    union {
      WarpTables tables;
      std::uint8_t lanes[warp_size];
      // For the warps that share a leaf, once they have summed.
      typename Group::Sum sums[warp_size];
      Outcome outcomes[warp_size];
    } of_warp[warps];
    Index ticket;
  };
  using Shared = BlockShared<Tables<has_wide_sources ? 2 : 4, 128, 768, 3 * warp_size>>;
  /// With two planes, four blocks just fit in 100 KB.
  using TightShared = BlockShared<Tables<2, 48, 256, warp_size>>;
  static_assert(may_coast || has_wide_sources || sizeof(TightShared) <= 24 * 1024);

  Pass pass;
  Subset leaves;
  Tickets tickets;

  template <class Context, class WarpTables>
  STARLING_DEVICE void operator()(const Context& context, BlockShared<WarpTables>& shared) const {
    if (pass.search().tree.may_coast() != may_coast) return;
    const Index count = leaves.count.value();
    const bool is_shared = may_coast && count + pass.search().tree.elsewhere.active_leaves <= few_leaves;
    tickets.for_each(context, count, is_shared ? &shared.ticket : nullptr,
                     [&](Index item)
                         STARLING_INLINE_LAMBDA { visit(context, shared, leaves[item], is_shared); });
  }

 private:
  template <class Context>
  STARLING_DEVICE void visit(const Context& context, auto& shared, Index leaf, bool is_shared) const {
    auto& own = shared.of_warp[context.warp()];
    const Range range = pass.search().tree.particles[leaf];
    Group group{};
    group.particle = range.first + context.lane();
    const bool is_target = context.lane() < range.count && pass.is_target(group.particle);
    if (is_target) group.target = pass.begin(group.particle, leaf);
    if constexpr (Pass::wakes_sources) {
      if (pass.limits().bits != nullptr) {
        group.shortest_step = simt::warp_reduce(context, is_target ? pass.step_of(group.particle) : infinity,
                                                primitives::Min{});
      }
    }
    for (std::uint32_t lanes = context.ballot(is_target); lanes != 0;) {
      group.form(context, lanes, own.lanes);
      add_neighbours(context, own.tables, leaf, group, is_shared ? warps : 1);
      group.merge_teams(context);
      if (is_shared) merge_warps(context, shared, group);
      bool is_active = context.lane() < group.targets && (!is_shared || context.warp() == 0) &&
                       !pass.finish(group.particle, group.target, group.sum, group.iteration);
      if (is_shared) follow_first_warp(context, shared, group, is_active);
      lanes = context.ballot(is_active);
    }
  }

  template <class Context>
  STARLING_DEVICE static void merge_warps(const Context& context, auto& shared, Group& group) {
    context.sync_warp();
    if (context.warp() > 0) shared.of_warp[context.warp()].sums[context.lane()] = group.sum;
    context.sync_block();
    if (context.warp() > 0) return;
    STARLING_DO_NOT_UNROLL
    for (unsigned warp = 1; warp < warps; ++warp)
      group.sum = Pass::merged(group.sum, shared.of_warp[warp].sums[context.lane()]);
  }

  template <class Context>
  STARLING_DEVICE static void follow_first_warp(const Context& context, auto& shared, Group& group,
                                                bool& is_active) {
    Outcome& outcome = shared.of_warp[0].outcomes[context.lane()];
    if (context.warp() == 0) outcome = {group.target, is_active};
    context.sync_block();
    group.target = outcome.target;
    is_active = outcome.is_active;
    context.sync_block();
  }

  /// For one of `sharers` warps.
  template <class Context, class Own>
  STARLING_DEVICE void add_neighbours(const Context& context, Own& own, Index leaf, Group& group,
                                      unsigned sharers) const {
    constexpr Index at_once = Own::Found::leaves_at_once;
    for (auto walk = own.candidates.begin_walk(); !walk.is_done;) {
      const Index found = own.candidates.find_leaves(context, pass, leaf, group, walk);
      for (Index next_leaf = (sharers > 1 ? context.warp() : 0) * at_once; next_leaf < found;) {
        const Index candidates =
            own.candidates.find_particles(context, pass, group.around, found, sharers * at_once, next_leaf);
        const Index tiles = simt::divide_up(candidates, Own::Tile::capacity);
        for (Index tile = 0; tile < tiles; ++tile) {
          const Sample sample{tile, tiles, (candidates - tile + tiles - 1) / tiles};
          group.add(pass, own.tile, own.tile.fill(context, pass, own.candidates, sample, group));
        }
      }
    }
  }
};

/// `leaves` hold the targets, which have about `pairs` neighbours in all. The GPU needs `tickets` whose
/// counter is zero, and the CPU a `run_neighbour_pass`.
template <class Pass, class Executor>
void run_pass(const Pass& pass, const Subset& leaves, [[maybe_unused]] double pairs,
              [[maybe_unused]] Tickets tickets, [[maybe_unused]] void (*on_cpu)(const Pass&, Index leaf),
              Executor& executor) {
  if constexpr (Executor::cooperative) {
    const Index blocks = simt::divide_up(leaves.count.capacity(), NeighbourKernel<Pass, false>::warps);
    constexpr double pairs_per_slice = 2e9;  // A card with a display ends a long kernel.
    const auto slices = static_cast<Index>(pairs / pairs_per_slice) + 1;
    launch_in_slices(executor, NeighbourKernel<Pass, false>{pass, leaves, tickets}, slices, blocks);
    // Few are active in such a substep.
    if (pass.search().tree.coasting.gate != nullptr)
      launch_in_slices(executor, NeighbourKernel<Pass, true>{pass, leaves, tickets}, slices / 4 + 1, blocks);
  } else {
    executor.for_each_task(leaves.count.value(), [&](Index item) { on_cpu(pass, leaves[item]); });
  }
}

}  // namespace starling::sim::detail
