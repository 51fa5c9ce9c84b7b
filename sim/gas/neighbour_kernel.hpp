// Runs a gas pass on the GPU. A warp takes a leaf, with a target in each lane, and narrows the search in four
// stages:
//
//   leaves       that the tree walk finds in reach of the targets' box
//   candidates   those of their particles that are in reach of that box
//   a tile       every n-th candidate, in shared memory
//   marks        for each lane, a bit for each source in the tile that is in reach of its own target
//
// Only a quarter of the candidates are a given target's neighbours, and each lane runs the costly formula for
// just its own. A tile is an even sample of all sides, so that the lanes have about as many. A stage that is
// full is worked off, so nothing can overflow.
#pragma once

#include "sim/execution/subset.hpp"
#include "sim/gas/neighbourhood.hpp"
#include "sim/tree/warp_walk.hpp"

namespace starling::sim::detail {

/// Up to four words of marks. Only words with a bit set are kept, so taking the next mark has no loop.
struct Marks {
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

template <class Pass>
struct NeighbourKernel {
  static constexpr unsigned warps = 4;
  static constexpr unsigned threads = warps * warp_size;
  static constexpr unsigned blocks_per_multiprocessor = Pass::is_mutual ? 4 : 5;
  static constexpr Index most_leaves = 128;
  static constexpr Index most_candidates = 768;
  static constexpr Index leaves_at_once = 4;  // so that their loads overlap
  static constexpr Index marks_at_once = 8;

  using Target = typename Pass::template Target<float>;
  using Sum = typename Pass::template Sum<float>;
  using Source = typename Pass::Source;
  using Around = Neighbourhood<Pass::is_mutual>;

  struct alignas(16) NearLeaf {
    Vector3f shift;
    Index first;
  };

  struct WarpShared {
    // Planes and not whole sources, so that lanes that read different ones seldom meet in a bank.
    GasPlace place[Marks::capacity];
    GasMotion motion[Marks::capacity];
    GasPressure pressure[Pass::is_mutual ? Marks::capacity : 1];
    NearLeaf leaves[most_leaves];
    Index open[OpenNodes::capacity];
    std::uint16_t candidates[most_candidates];  ///< The leaf's number times 32, plus the place in it.
    std::uint8_t leaf_sizes[most_leaves];
  };
  struct Shared {
    WarpShared of_warp[warps];
  };

  Pass pass;
  Subset leaves;
  Index* tickets;

  template <class Context>
  STARLING_DEVICE void operator()(const Context& context, Shared& shared) const {
    const GasArrays& gas = pass.gas;
    const Index count = leaves.count.value();
    for (;;) {
      const Index ticket = simt::draw_warp_ticket(context, tickets);
      if (ticket >= count) return;
      const Index leaf = leaves[ticket];
      const Index particle = gas.tree.particles[leaf].first + context.lane();
      Group group{};
      group.is_active = particle < gas.tree.particles[leaf].end() && gas.is_target(particle);
      if (group.is_active) group.target = pass.begin(particle, leaf);
      if (Pass::is_mutual && gas.limits.bits != nullptr) {
        group.shortest_step =
            simt::warp_reduce(context, group.is_active ? gas.particles.gas.step[particle].longest : infinity,
                              primitives::Min{});
      }
      for (typename Pass::Search search{}; context.ballot(group.is_active) != 0;) {
        group.around = {
            simt::warp_reduce(context,
                              group.is_active ? Box<float>::around(group.target.offset) : Box<float>::empty(),
                              Enclose{}),
            simt::warp_reduce(context, group.is_active ? group.target.reach_squared : 0, primitives::Max{})};
        group.sum = {};
        add_neighbours(context, shared.of_warp[context.warp()], leaf, group);
        if (group.is_active) group.is_active = !pass.finish(particle, group.target, group.sum, search);
      }
    }
  }

 private:
  struct Group {
    Around around;
    float shortest_step;
    // This lane's own.
    bool is_active;
    Target target;
    Sum sum;
  };

  template <class Context>
  STARLING_DEVICE void add_neighbours(const Context& context, WarpShared& shared, Index leaf,
                                      Group& group) const {
    OpenNodes open(shared.open);
    for (int next_image = 0;;) {
      const Index found = find_leaves(context, shared, leaf, group.around, open, next_image);
      if (found == 0) return;
      for (Index next_leaf = 0; next_leaf < found;) {
        const Index candidates = find_candidates(context, shared, group, found, next_leaf);
        const Index tiles = simt::divide_up(candidates, Marks::capacity);
        for (Index tile = 0; tile < tiles; ++tile) {
          const Index size = (candidates - tile + tiles - 1) / tiles;
          fill_tile(context, shared, tile, tiles, size);
          add_marked(shared, mark(shared, group, size), group);
        }
      }
    }
  }

  /// Goes on with the walk until the table of leaves is nearly full, and returns its size.
  template <class Context>
  STARLING_DEVICE Index find_leaves(const Context& context, WarpShared& shared, Index leaf,
                                    const Around& around, OpenNodes& open, int& next_image) const {
    const GasArrays& gas = pass.gas;
    const ImagesInReach images(gas, leaf, around);
    Node centre = open.empty() ? Node{} : images.facing(gas, leaf, next_image - 1);
    Index found = 0;
    context.sync_warp();
    while (found <= most_leaves - warp_size && (!open.empty() || next_image < images.size())) {
      Index candidate = context.lane() == 0 ? 0 : no_node;
      if (open.empty()) {
        centre = images.facing(gas, leaf, next_image++);
      } else {
        candidate = open.next(context);
      }
      const Node node = gas.tree.node[candidate != no_node ? candidate : 0];
      const Range particles = gas.tree.particles[candidate != no_node ? candidate : 0];
      const Vector3f shift = node.seen_from(centre);
      const bool is_near = candidate != no_node && around.touches(gas, candidate, shift);
      open.open_if(context, is_near && !node.is_leaf(), node.children);
      const std::uint32_t lanes = context.ballot(is_near && node.is_leaf());
      if (is_near && node.is_leaf()) {
        shared.leaves[found + simt::rank_among(context, lanes)] = {shift, particles.first};
        shared.leaf_sizes[found + simt::rank_among(context, lanes)] =
            static_cast<std::uint8_t>(particles.count);
      }
      found += simt::count_ones(lanes);
    }
    return found;
  }

  /// Goes on through the leaves until the list of candidates is nearly full, and returns its size.
  template <class Context>
  STARLING_DEVICE Index find_candidates(const Context& context, WarpShared& shared, const Group& group,
                                        Index found, Index& next_leaf) const {
    Index size = 0;
    context.sync_warp();
    for (; next_leaf < found && size <= most_candidates - leaves_at_once * warp_size;
         next_leaf += leaves_at_once) {
      bool is_held[leaves_at_once];
      STARLING_UNROLL
      for (Index k = 0; k < leaves_at_once; ++k) {
        const Index slot = minimum(next_leaf + k, found - 1);
        const NearLeaf near = shared.leaves[slot];
        const bool exists = next_leaf + k < found && context.lane() < shared.leaf_sizes[slot];
        GasPlace place = pass.gas.place[near.first + (exists ? context.lane() : 0)];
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
    if (Pass::is_mutual && pass.gas.limits.bits != nullptr) wake(context, shared, size, group.shortest_step);
    return size;
  }

  template <class Context>
  STARLING_DEVICE void wake(const Context& context, const WarpShared& shared, Index candidates,
                            float step) const {
    context.sync_warp();
    for (Index item = context.lane(); item < candidates; item += warp_size) {
      const Index code = shared.candidates[item];
      pass.gas.limits.impose(shared.leaves[code / warp_size].first + code % warp_size, step);
    }
  }

  /// Spare slots repeat the last source.
  template <class Context>
  STARLING_DEVICE void fill_tile(const Context& context, WarpShared& shared, Index tile, Index tiles,
                                 Index size) const {
    context.sync_warp();
    STARLING_UNROLL
    for (Index first = 0; first < Marks::capacity; first += warp_size) {
      const Index slot = first + context.lane();
      const Index code = shared.candidates[minimum(slot, size - 1) * tiles + tile];
      const NearLeaf near = shared.leaves[code / warp_size];
      const Index particle = near.first + code % warp_size;
      const GasPlace place = pass.gas.place[particle];
      const Source source = pass.source(particle, {place.offset + near.shift, place.reach_squared});
      shared.place[slot] = source.place;
      shared.motion[slot] = source.motion;
      if constexpr (Pass::is_mutual) shared.pressure[slot] = source.pressure;
    }
    context.sync_warp();
  }

  STARLING_DEVICE static Marks mark(const WarpShared& shared, const Group& group, Index size) {
    Marks marks{};
    for (Index first = 0; first < size; first += warp_size) {
      const Index used = minimum(size - first, warp_size);
      std::uint32_t word = 0;
      for (Index end = simt::divide_up(used, marks_at_once) * marks_at_once; end > 0; end -= marks_at_once) {
        STARLING_UNROLL
        for (Index back = 1; back <= marks_at_once; ++back) {
          const GasPlace source = shared.place[first + end - back];
          const Vector3f apart = group.target.offset - source.offset;
          float excess = -(Pass::is_mutual ? maximum(group.target.reach_squared, source.reach_squared)
                                           : group.target.reach_squared);
          excess += apart.x * apart.x;
          excess += apart.y * apart.y;
          excess += apart.z * apart.z;
          word = word << 1U | bits_of(excess) >> 31U;
        }
      }
      marks.add(group.is_active ? word & ~0U >> (warp_size - used) : 0, first);
    }
    return marks;
  }

  [[nodiscard]] STARLING_DEVICE static Source source_in(const WarpShared& shared, Index slot) {
    Source source{};
    source.place = shared.place[slot];
    source.motion = shared.motion[slot];
    if constexpr (Pass::is_mutual) source.pressure = shared.pressure[slot];
    return source;
  }

  STARLING_DEVICE void add_marked(const WarpShared& shared, Marks marks, Group& group) const {
    with_shape(pass.gas.kernel.kind, [&](auto shape) STARLING_INLINE_LAMBDA {
      while (!marks.empty()) pass.add(shape, group.sum, group.target, source_in(shared, marks.take()));
    });
  }
};

}  // namespace starling::sim::detail
