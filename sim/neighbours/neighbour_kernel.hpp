// Runs a neighbour pass on the GPU. A warp takes a leaf, with a target in each lane, and narrows the search
// in four stages:
//
//   leaves       that the tree walk finds in reach of the targets' box
//   candidates   those of their particles that are in reach of that box
//   a tile       every n-th candidate, in shared memory
//   a mask       for each lane, a bit for each source in the tile that is in reach of its own target
//
// Only a quarter of the candidates are a given target's neighbours, and each lane runs the costly formula for
// just its own. A tile is an even sample of all sides, so that the lanes have about as many. A stage that is
// full is worked off, so nothing can overflow.
//
// With 16 targets or fewer, as in most substeps and in the last rounds of an iteration, the lanes form two or
// four teams. Each holds all the targets, and takes a part of each tile. With few leaves the slowest sets
// the time, so the warps of a block then share one: all walk the tree, and each takes a part of what it
// finds.
#pragma once

#include <cstring>

#include "primitives/cooperative/block.hpp"
#include "sim/execution/subset.hpp"
#include "sim/neighbours/neighbourhood.hpp"
#include "sim/neighbours/smoothing_kernel.hpp"
#include "sim/tree/warp_walk.hpp"

namespace starling::sim::detail {

/// A bit for each source in the tile, in up to four words. Only words with a bit set are kept, so taking the
/// next neighbour has no loop.
struct NeighbourMask {
  static constexpr Index capacity = 4 * warp_size;
  std::uint32_t first, second, third, fourth;
  std::uint32_t starts;  ///< A byte for each word: its first slot.

  STARLING_DEVICE void add(std::uint32_t word, Index start) {
    if (word == 0) return;
    *this = {word, first, second, third, starts << 8U | start};
  }

  [[nodiscard]] STARLING_DEVICE bool empty() const { return first == 0; }

  STARLING_DEVICE Index take() {
    const unsigned bit = warp_size - 1 - simt::leading_zeros_32(first);
    const Index slot = (starts & 0xffU) + bit;
    first ^= 1U << bit;
    if (first == 0) *this = {second, third, fourth, 0, starts >> 8U};
    return slot;
  }
};

/// Substeps that may coast have a kernel of their own, so that the others pay nothing for it.
template <class Pass, bool may_coast>
struct NeighbourKernel {
  static constexpr unsigned warps = 4;
  static constexpr unsigned threads = warps * warp_size;
  static constexpr unsigned blocks_per_multiprocessor = may_coast                            ? 3
                                                        : sizeof(typename Pass::Source) > 16 ? 4
                                                                                             : 5;
  static constexpr Index few_leaves = 4000;
  static constexpr Index leaves_at_once = 4;  // so that their loads overlap
  static constexpr Index marks_at_once = 8;

  using Target = typename Pass::template Target<float>;
  using Sum = typename Pass::template Sum<float>;
  using Source = typename Pass::Source;
  using Around = Neighbourhood<Pass::is_symmetric>;

  struct alignas(16) NearLeaf {
    Vector3f shift;
    Index first;
  };

  struct alignas(16) Plane {
    std::uint32_t words[4];
  };
  static constexpr Index planes = sizeof(Source) / sizeof(Plane);
  static_assert(sizeof(Source) == planes * sizeof(Plane));

  /// What `finish` has made of a target.
  struct Outcome {
    Target target;
    bool is_active;
  };

  template <Index tile_size, Index leaf_room, Index candidate_room, Index many_sets>
  struct Tables {
    static constexpr Index most_sources = tile_size;
    static constexpr Index most_leaves = leaf_room;
    static constexpr Index most_candidates = candidate_room;
    using Open = OpenNodes<many_sets>;

    // Planes and not whole sources, so that lanes that read different sources have few bank conflicts.
    SourcePlace place[most_sources];
    Plane source[planes][most_sources];
    NearLeaf leaves[most_leaves];
    Index lagging[may_coast ? most_leaves : 1];
    Index open[Open::capacity];
    std::uint16_t candidates[most_candidates];  ///< The leaf's number times 32, plus the place in it.
    std::uint8_t leaf_sizes[most_leaves];
  };
  template <class WarpTables>
  struct BlockShared {
    union {
      WarpTables tables;
      // For the warps that share a leaf, once they have summed.
      Sum sums[warp_size];
      Outcome outcomes[warp_size];
    } of_warp[warps];
    Index ticket;
  };
  using Shared = BlockShared<Tables<NeighbourMask::capacity, 128, 768, 3 * warp_size>>;
  /// With two planes, four blocks just fit in 100 KB.
  using TightShared = BlockShared<Tables<2 * warp_size, 48, 256, warp_size>>;
  static_assert(may_coast || sizeof(TightShared) <= 24 * 1024);

  Pass pass;
  Subset leaves;
  Index* tickets;

  template <class Context, class WarpTables>
  STARLING_DEVICE void operator()(const Context& context, BlockShared<WarpTables>& shared) const {
    const NeighbourSearch& search = pass.search();
    if (search.tree.may_coast() != may_coast) return;
    const Index count = leaves.count.value();
    const bool is_shared = may_coast && count <= few_leaves;
    WarpTables& tables = shared.of_warp[context.warp()].tables;
    for (;;) {
      const Index ticket = is_shared ? simt::draw_block_ticket(context, tickets, shared.ticket)
                                     : simt::draw_warp_ticket(context, tickets);
      if (ticket >= count) return;
      const Index leaf = leaves[ticket];
      Index particle = search.tree.particles[leaf].first + context.lane();
      Group group{};
      group.sharers = is_shared ? warps : 1;
      group.is_active = particle < search.tree.particles[leaf].end() && pass.is_target(particle);
      if (group.is_active) group.target = pass.begin(particle, leaf);
      if constexpr (Pass::wakes_sources) {
        if (pass.limits().bits != nullptr) {
          group.shortest_step = simt::warp_reduce(
              context, group.is_active ? pass.step_of(particle) : infinity, primitives::Min{});
        }
      }
      for (typename Pass::Iteration iteration{}; context.ballot(group.is_active) != 0;) {
        group.around = {
            simt::warp_reduce(context,
                              group.is_active ? Box<float>::around(group.target.offset) : Box<float>::empty(),
                              Enclose{}),
            simt::warp_reduce(context, group.is_active ? group.target.reach_squared : 0, primitives::Max{})};
        form_teams(context, tables, group, particle, iteration);
        group.sum = {};
        add_neighbours(context, tables, leaf, group);
        for (unsigned distance = group.team_size; distance < warp_size; distance *= 2)
          group.sum = Pass::merged(group.sum, simt::shuffle(context, group.sum, context.lane() ^ distance));
        if (is_shared) merge_warps(context, shared, group);
        group.is_active = group.is_active && context.lane() < group.team_size &&
                          (!is_shared || context.warp() == 0) &&
                          !pass.finish(particle, group.target, group.sum, iteration);
        if (is_shared) follow_first_warp(context, shared, group);
      }
    }
  }

 private:
  struct Group {
    Around around;
    float shortest_step;
    unsigned team_size;
    unsigned sharers;  ///< Warps.
    // This lane's own.
    bool is_active;
    Target target;
    Sum sum;
  };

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
  STARLING_DEVICE static void follow_first_warp(const Context& context, auto& shared, Group& group) {
    Outcome& outcome = shared.of_warp[0].outcomes[context.lane()];
    if (context.warp() == 0) outcome = {group.target, group.is_active};
    context.sync_block();
    group.target = outcome.target;
    group.is_active = outcome.is_active;
    context.sync_block();
  }

  template <class Context>
  STARLING_DEVICE static void form_teams(const Context& context, auto& shared, Group& group, Index& particle,
                                         [[maybe_unused]] typename Pass::Iteration& iteration) {
    const std::uint32_t lanes = context.ballot(group.is_active);
    const unsigned targets = simt::count_ones(lanes);
    group.team_size = targets <= 8 ? 8 : targets <= 16 ? 16 : warp_size;
    if (group.team_size == warp_size) return;
    std::uint8_t* const lane_of_target = shared.leaf_sizes;  // which the walk has yet to fill
    context.sync_warp();
    if (group.is_active)
      lane_of_target[simt::rank_among(context, lanes)] = static_cast<std::uint8_t>(context.lane());
    context.sync_warp();
    const unsigned place = context.lane() & (group.team_size - 1);
    const unsigned from_lane = lane_of_target[minimum(place, targets - 1)];
    group.is_active = place < targets;
    group.target = simt::shuffle(context, group.target, from_lane);
    particle = simt::shuffle(context, particle, from_lane);
    if constexpr (!std::is_empty_v<typename Pass::Iteration>)
      iteration = simt::shuffle(context, iteration, from_lane);
  }

  template <class Context, class Own>
  STARLING_DEVICE void add_neighbours(const Context& context, Own& shared, Index leaf, Group& group) const {
    typename Own::Open open(shared.open);
    for (int next_image = 0;;) {
      const Index found = find_leaves(context, shared, leaf, group.around, open, next_image);
      if (found == 0) return;
      for (Index next_leaf = (group.sharers > 1 ? context.warp() : 0) * leaves_at_once; next_leaf < found;) {
        const Index candidates = find_candidates(context, shared, group, found, next_leaf);
        const Index tiles = simt::divide_up(candidates, Own::most_sources);
        for (Index tile = 0; tile < tiles; ++tile) {
          const Index size = (candidates - tile + tiles - 1) / tiles;
          fill_tile(context, shared, tile, tiles, size, group.shortest_step);
          add_marked(shared, mark(context.lane(), shared, group, size), group);
        }
      }
    }
  }

  /// Goes on with the walk until the table of leaves is nearly full, and returns its size.
  template <class Context, class Own>
  STARLING_DEVICE Index find_leaves(const Context& context, Own& shared, Index leaf, const Around& around,
                                    typename Own::Open& open, int& next_image) const {
    const NeighbourSearch& search = pass.search();
    const bool may_lag = may_coast && search.tree.is_sparse();
    const ImagesInReach images(search, leaf, around, may_lag);
    Node centre = open.empty() ? Node{} : images.facing(search, leaf, next_image - 1);
    Index found = 0;
    context.sync_warp();
    while (found <= Own::most_leaves - warp_size && (!open.empty() || next_image < images.size())) {
      Index candidate = context.lane() == 0 ? 0 : no_node;
      if (open.empty()) {
        centre = images.facing(search, leaf, next_image++);
      } else {
        candidate = open.next(context);
      }
      const PresentNode node = search.tree.present(candidate != no_node ? candidate : 0, may_lag);
      const Range particles = search.tree.particles[candidate != no_node ? candidate : 0];
      const Vector3f shift = node.seen_from(centre);
      const bool is_near =
          candidate != no_node && around.touches(search, candidate, shift, node.blur, may_lag);
      open.open_if(context, is_near && !node.is_leaf(), node.children);
      const std::uint32_t lanes = context.ballot(is_near && node.is_leaf());
      if (is_near && node.is_leaf()) {
        shared.leaves[found + simt::rank_among(context, lanes)] = {shift, particles.first};
        shared.leaf_sizes[found + simt::rank_among(context, lanes)] =
            static_cast<std::uint8_t>(particles.count);
        if constexpr (may_coast) {
          shared.lagging[found + simt::rank_among(context, lanes)] =
              search.tree.if_lagging(candidate, may_lag);
          if (Pass::wakes_sources) stir(search.tree, candidate);
        }
      }
      found += simt::count_ones(lanes);
    }
    return found;
  }

  STARLING_DEVICE static Index lagging_in(const auto& shared, Index slot) {
    return may_coast ? shared.lagging[slot] : no_node;
  }

  /// Goes on through the leaves until the list of candidates is nearly full, and returns its size.
  template <class Context, class Own>
  STARLING_DEVICE Index find_candidates(const Context& context, Own& shared, const Group& group, Index found,
                                        Index& next_leaf) const {
    Index size = 0;
    context.sync_warp();
    for (; next_leaf < found && size <= Own::most_candidates - leaves_at_once * warp_size;
         next_leaf += group.sharers * leaves_at_once) {
      bool is_held[leaves_at_once];
      STARLING_UNROLL
      for (Index k = 0; k < leaves_at_once; ++k) {
        const Index slot = minimum(next_leaf + k, found - 1);
        const NearLeaf near = shared.leaves[slot];
        const bool exists = next_leaf + k < found && context.lane() < shared.leaf_sizes[slot];
        SourcePlace place = pass.place(near.first + (exists ? context.lane() : 0), lagging_in(shared, slot));
        place.offset += near.shift;
        is_held[k] = group.around.holds(place) && exists;
      }
      STARLING_UNROLL
      for (Index k = 0; k < leaves_at_once; ++k) {
        const std::uint32_t lanes = context.ballot(is_held[k]);
        if (is_held[k])
          shared.candidates[size + simt::rank_among(context, lanes)] =
              static_cast<std::uint16_t>((next_leaf + k) * warp_size + context.lane());
        size += simt::count_ones(lanes);
      }
    }
    return size;
  }

  /// Spare slots repeat the last source.
  template <class Context, class Own>
  STARLING_DEVICE void fill_tile(const Context& context, Own& shared, Index tile, Index tiles, Index size,
                                 [[maybe_unused]] float shortest_step) const {
    constexpr Index rounds = Own::most_sources / warp_size;
    [[maybe_unused]] Index particles[rounds];
    context.sync_warp();
    STARLING_UNROLL
    for (Index first = 0; first < Own::most_sources; first += warp_size) {
      const Index slot = first + context.lane();
      const Index code = shared.candidates[minimum(slot, size - 1) * tiles + tile];
      const NearLeaf near = shared.leaves[code / warp_size];
      const Index particle = near.first + code % warp_size;
      particles[first / warp_size] = particle;
      const SourcePlace place = pass.place(particle, lagging_in(shared, code / warp_size));
      const Source source = pass.source(particle, lagging_in(shared, code / warp_size));
      Plane parts[planes];
      std::memcpy(parts, &source, sizeof(source));
      shared.place[slot] = {place.offset + near.shift, place.reach_squared};
      STARLING_UNROLL
      for (Index plane = 0; plane < planes; ++plane) shared.source[plane][slot] = parts[plane];
    }
    if constexpr (Pass::wakes_sources) wake(context, particles, size, shortest_step);
    context.sync_warp();
  }

  /// All the loads come first, so that they overlap.
  template <Index rounds, class Context>
  STARLING_DEVICE void wake(const Context& context, const Index (&particles)[rounds], Index size,
                            float step) const {
    if (pass.limits().bits == nullptr) return;
    std::uint32_t seen[rounds];
    STARLING_UNROLL
    for (Index k = 0; k < rounds; ++k)
      seen[k] =
          k * warp_size + context.lane() < size ? simt::load_relaxed(&pass.limits().bits[particles[k]]) : 0;
    STARLING_UNROLL
    for (Index k = 0; k < rounds; ++k) pass.limits().impose(particles[k], step, seen[k]);
  }

  STARLING_DEVICE static NeighbourMask mark(unsigned lane, const auto& shared, const Group& group,
                                            Index size) {
    const Index part = simt::divide_up(size * group.team_size, warp_size * marks_at_once) * marks_at_once;
    const Index begin = (lane >> simt::lowest_one(group.team_size)) * part;
    const Index own_end = minimum(begin + part, size);
    NeighbourMask mask{};
    for (Index first = begin; first < own_end; first += warp_size) {
      const Index used = minimum(own_end - first, warp_size);
      std::uint32_t word = 0;
      for (Index end = simt::divide_up(used, marks_at_once) * marks_at_once; end > 0; end -= marks_at_once) {
        STARLING_UNROLL
        for (Index back = 1; back <= marks_at_once; ++back) {
          const SourcePlace source = shared.place[first + end - back];
          const Vector3f apart = group.target.offset - source.offset;
          float excess = -(Pass::is_symmetric ? maximum(group.target.reach_squared, source.reach_squared)
                                              : group.target.reach_squared);
          excess += apart.x * apart.x;
          excess += apart.y * apart.y;
          excess += apart.z * apart.z;
          word = word << 1U | bits_of(excess) >> 31U;
        }
      }
      mask.add(group.is_active ? word & ~0U >> (warp_size - used) : 0, first);
    }
    return mask;
  }

  [[nodiscard]] STARLING_DEVICE static Source source_in(const auto& shared, Index slot) {
    Plane parts[planes];
    STARLING_UNROLL
    for (Index plane = 0; plane < planes; ++plane) parts[plane] = shared.source[plane][slot];
    Source source;
    std::memcpy(static_cast<void*>(&source), parts, sizeof(source));
    return source;
  }

  STARLING_DEVICE void add_marked(const auto& shared, NeighbourMask mask, Group& group) const {
    with_shape(pass.shape(), [&](auto shape) STARLING_INLINE_LAMBDA {
      while (!mask.empty()) {
        const Index slot = mask.take();
        pass.add(shape, group.sum, group.target, shared.place[slot], source_in(shared, slot));
      }
    });
  }
};

/// `leaves` hold the targets. The GPU needs `tickets` that are zero, and the CPU a `run_neighbour_pass`.
template <class Pass, class Executor>
// NOLINTNEXTLINE(readability-non-const-parameter): the kernel draws the tickets
void run_pass(const Pass& pass, const Subset& leaves, [[maybe_unused]] Index* tickets,
              [[maybe_unused]] void (*on_cpu)(const Pass&, Index leaf), Executor& executor) {
  if constexpr (Executor::cooperative) {
    const Index blocks = simt::divide_up(leaves.count.capacity(), NeighbourKernel<Pass, false>::warps);
    executor.launch(NeighbourKernel<Pass, false>{pass, leaves, tickets}, blocks);
    if (pass.search().tree.coasting.gate != nullptr)
      executor.launch(NeighbourKernel<Pass, true>{pass, leaves, tickets}, blocks);
  } else {
    executor.for_each_task(leaves.count.value(), [&](Index item) { on_cpu(pass, leaves[item]); });
  }
}

}  // namespace starling::sim::detail
