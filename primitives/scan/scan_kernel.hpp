// A scan in one pass. Items cross shared memory, so that each thread scans a run of neighbours while loads
// and stores stay coalesced.
#pragma once

#include "primitives/cooperative/block.hpp"
#include "primitives/scan/look_back.hpp"

namespace starling::primitives::detail {

template <class Tuning, class T, class Input, class Operator, class Sink>
struct ScanKernel {
  static constexpr unsigned threads = Tuning::threads;
  static constexpr unsigned blocks_per_multiprocessor = 4;
  /// Odd, so that the threads' runs start in different banks.
  static constexpr unsigned run = static_cast<unsigned>(Tuning::scan_bytes / sizeof(T)) | 1U;
  static constexpr Index tile_size = threads * run;

  struct Shared {
    T items[tile_size];
    T warp_totals[threads / warp_size];
    T before_tile;
    Index ticket;
  };

  Input input;
  Count count;
  Operator combine;
  Sink sink;
  LookBack<T> look_back;
  Index* tickets;

  template <class Context>
  STARLING_DEVICE void operator()(const Context& context, Shared& shared) const {
    const Index items = count.value();
    if (items == 0 && context.block() == 0 && context.thread() == 0) sink.no_items();
    for (;;) {
      const Index tile = draw_block_ticket(context, tickets, shared.ticket);
      if (tile >= divide_up(items, tile_size)) return;
      const Index first = tile * tile_size;
      const Index last = (items - first < tile_size ? items - first : tile_size) - 1;

      // The last tile is filled up with copies of its last item, whose sums nobody reads.
      STARLING_UNROLL
      for (unsigned row = 0; row < run; ++row) {
        const Index slot = row * threads + context.thread();
        shared.items[slot] = input[first + (slot < last ? slot : last)];
      }
      context.sync_block();
      scan_tile(context, shared, tile);
      context.sync_block();
      STARLING_UNROLL
      for (unsigned row = 0; row < run; ++row) {
        const Index slot = row * threads + context.thread();
        if (slot > last) break;
        sink.put(first + slot, items, slot == 0 ? shared.before_tile : shared.items[slot - 1],
                 shared.items[slot]);
      }
    }
  }

 private:
  template <class Context>
  STARLING_DEVICE void scan_tile(const Context& context, Shared& shared, Index tile) const {
    T* mine = shared.items + context.thread() * run;
    T sums[run];
    sums[0] = mine[0];
    STARLING_UNROLL
    for (unsigned item = 1; item < run; ++item) sums[item] = combine(sums[item - 1], mine[item]);

    T before = block_exclusive_scan(context, sums[run - 1], combine, shared.warp_totals);
    if (context.warp() == threads / warp_size - 1) {
      const T tile_total = shuffle(context, combine(before, sums[run - 1]), warp_size - 1);
      const T before_tile = look_back.exchange(context, tile, tile_total, combine);
      if (context.lane() == 0) shared.before_tile = before_tile;
    }
    context.sync_block();

    if (tile > 0) before = context.thread() == 0 ? shared.before_tile : combine(shared.before_tile, before);
    const bool is_first = tile == 0 && context.thread() == 0;
    STARLING_UNROLL
    for (unsigned item = 0; item < run; ++item)
      mine[item] = is_first ? sums[item] : combine(before, sums[item]);
  }
};

}  // namespace starling::primitives::detail
