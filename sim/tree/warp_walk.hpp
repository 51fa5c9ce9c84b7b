// The parts from which a warp walks the tree, 32 nodes at a time.
#pragma once

#include "primitives/cooperative/warp.hpp"
#include "primitives/core/operators.hpp"
#include "sim/tree/keys.hpp"
#include "sim/tree/tree_arrays.hpp"

namespace starling::sim::detail {

using simt::warp_size;

template <class Context>
STARLING_DEVICE CentredBox box_around(const Context& context, const Vector3f& each_lanes_point) {
  return CentredBox::of(simt::warp_reduce(context, Box<float>::around(each_lanes_point), Enclose{}));
}

/// A stack in shared memory that the lanes fill and empty together. Every lane holds the same size.
struct WarpStack {
  Index* items;
  Index size = 0;

  template <class Context>
  STARLING_DEVICE void push_if(const Context& context, bool wanted, Index item) {
    const std::uint32_t lanes = context.ballot(wanted);
    const Index slot = size + simt::rank_among(context, lanes);
    if (wanted) items[slot] = item;
    size += simt::count_ones(lanes);
  }

  /// Hands up to `most` items to the lowest lanes, in the order pushed. The others get `no_node`.
  template <class Context>
  STARLING_DEVICE Index pop(const Context& context, Index most = warp_size) {
    const Index taken = minimum(size, most);
    size -= taken;
    context.sync_warp();
    const Index item = context.lane() < taken ? items[size + context.lane()] : no_node;
    context.sync_warp();
    return item;
  }
};

/// A load-balancing search within a warp. Each lane brings a range of items, and each call of `next` hands
/// the next 32 items of all the ranges to the lanes, one each. Only trailing ranges may be empty.
class LoadBalancer {
 public:
  struct Share {
    Index item;  ///< `no_node` past the end.
    unsigned from_lane;
  };

  LoadBalancer() = default;

  template <class Context>
  STARLING_DEVICE LoadBalancer(const Context& context, Range range) {
    const Index end = simt::warp_inclusive_scan(context, range.count, primitives::Sum{});
    total_ = simt::shuffle(context, end, warp_size - 1);
    start_ = range.count > 0 ? end - range.count : no_node;
    to_item_ = range.first - start_;
  }

  [[nodiscard]] STARLING_DEVICE Index remaining() const {
    return shared_out_ < total_ ? total_ - shared_out_ : 0;
  }

  template <class Context>
  STARLING_DEVICE Share next(const Context& context) {
    const Index my_start = start_ - shared_out_;
    const std::uint32_t starts =
        context.merge_bits(my_start < warp_size && start_ != no_node ? 1U << my_start : 0);
    const unsigned from_lane =
        ranges_begun_ + simt::count_ones(starts << (warp_size - 1 - context.lane())) - 1;
    const Index position = shared_out_ + context.lane();
    const Index item = simt::shuffle(context, to_item_, from_lane) + position;
    ranges_begun_ += simt::count_ones(starts);
    shared_out_ += warp_size;
    return {position < total_ ? item : no_node, from_lane};
  }

  template <class Context>
  STARLING_DEVICE void skip(const Context& context, unsigned rounds) {
    for (unsigned round = 0; round < rounds; ++round) next(context);
  }

 private:
  Index total_ = 0;
  Index start_ = no_node;
  Index to_item_ = 0;
  Index shared_out_ = 0;
  unsigned ranges_begun_ = 0;
};

/// The walk's stack of nodes still to be tested. Each entry is a set of siblings, and each round pops the
/// deepest sets. With more than `many` sets a round pops only one, so the walk becomes depth first and adds
/// at most seven sets for each level. The stack therefore cannot overflow.
template <Index many = 3 * warp_size>
class OpenNodes {
 public:
  static constexpr Index capacity = many + warp_size + (most_children - 1) * most_levels;

  STARLING_DEVICE explicit OpenNodes(Index* shared) : sets_{shared} {}

  [[nodiscard]] STARLING_DEVICE bool empty() const { return sets_.size == 0; }

  template <class Context>
  STARLING_DEVICE void open_if(const Context& context, bool wanted, Children children) {
    sets_.push_if(context, wanted, children.packed);
  }

  /// Pops as many whole sets as fit in the warp and returns one node to each lane, or `no_node`. The deepest
  /// sets go to the highest lanes, so that their children are pushed on top.
  template <class Context>
  STARLING_DEVICE Index next(const Context& context) {
    using namespace simt;
    const unsigned lane = context.lane();
    context.sync_warp();
    const bool has_set = lane < (sets_.size > many ? 1 : sets_.size);
    const Children children{has_set ? sets_.items[sets_.size - 1 - lane] : 0};
    const Range set = children.range();
    context.sync_warp();
    // A running sum of the sizes, bit by bit: three ballots do not wait for each other as five shuffles
    // would.
    Index end = lane + 1;
    STARLING_UNROLL
    for (unsigned bit = 0; bit < 3; ++bit)
      end += count_ones(context.ballot(((set.count - 1) >> bit & 1U) != 0) << (warp_size - 1 - lane)) << bit;
    const bool fits = has_set && end <= warp_size;
    // Bit b marks the set whose first node goes to lane b.
    const std::uint32_t starts = context.merge_bits(fits ? 1U << (warp_size - end) : 0);
    sets_.size -= count_ones(starts);
    const unsigned from_lane = count_ones(starts >> lane >> 1U);
    const Index node = shuffle(context, set.first - (warp_size - end), from_lane) + lane;
    return from_lane < count_ones(starts) ? node : no_node;
  }

 private:
  WarpStack sets_;
};

}  // namespace starling::sim::detail
