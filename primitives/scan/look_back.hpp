// Passes running totals from tile to tile within one kernel (Merrill & Garland 2016, decoupled look-back).
// Tile totals are always added from left to right, so the result does not depend on which tiles had finished.
#pragma once

#include "primitives/cooperative/warp.hpp"

namespace starling::primitives::detail {

template <class T>
struct LookBack {
  static constexpr std::uint32_t nothing_known = 0;
  static constexpr std::uint32_t total_known = 1;
  static constexpr std::uint32_t prefix_known = 2;

  std::uint32_t* state;  ///< Zeroed before the kernel.
  T* total;              ///< Of the tile alone.
  T* prefix;             ///< Of the tile and all before it.

  /// One warp calls this for each tile. It returns the total of the earlier tiles; undefined for tile 0.
  template <class Context, class Operator>
  STARLING_DEVICE T exchange(const Context& context, Index tile, T tile_total, Operator combine) const {
    T before = tile_total;
    if (tile > 0) {
      if (context.lane() == 0) {
        total[tile] = tile_total;
        store_release(&state[tile], total_known);
      }
      before = add_up(context, nearest_prefix(context, tile), tile, combine);
    }
    if (context.lane() == 0) {
      prefix[tile] = tile > 0 ? combine(before, tile_total) : tile_total;
      store_release(&state[tile], prefix_known);
    }
    return before;
  }

 private:
  /// An earlier tile whose prefix is known, once the totals of all tiles in between are.
  template <class Context>
  [[nodiscard]] STARLING_DEVICE Index nearest_prefix(const Context& context, Index tile) const {
    for (Index end = tile;;) {
      const bool exists = context.lane() < end;
      const std::uint32_t known = exists ? load_acquire(&state[end - 1 - context.lane()]) : nothing_known;
      const unsigned first_prefix = lowest_one(context.ballot(known == prefix_known));
      const unsigned first_gap = lowest_one(context.ballot(known == nothing_known));
      if (first_prefix < first_gap) {
        context.sync_warp();  // passes what one lane has acquired on to the others
        return end - 1 - first_prefix;
      }
      if (first_gap == warp_size) {
        end -= warp_size;
      } else {
        context.pause();
      }
    }
  }

  template <class Context, class Operator>
  STARLING_DEVICE T add_up(const Context& context, Index known, Index tile, Operator combine) const {
    T sum = prefix[known];
    for (Index first = known + 1; first < tile; first += warp_size) {
      const Index loaded = tile - first < warp_size ? tile - first : warp_size;
      const T mine = context.lane() < loaded ? total[first + context.lane()] : sum;
      for (unsigned lane = 0; lane < loaded; ++lane) sum = combine(sum, shuffle(context, mine, lane));
    }
    return sum;
  }
};

}  // namespace starling::primitives::detail
