// The sample sort's distribution step, here called dealing: it sends each item of a level to its bin, which
// is a bucket or a row of buckets. A block sorts its tile by bin in shared memory, and reserves room in each
// bin with one atomic addition. Its writes are then contiguous; scattered ones cost ten times as much.
//
// Shared memory holds the splitters of only one window of consecutive bins, and items outside that window are
// written one by one. Input that is almost sorted stays within the windows, so it goes straight to buckets.
// Other input goes to rows first, in a launch of its own. The kernel chooses between the two by how many
// splitters lie far from their position in the input.
#pragma once

#include "primitives/cooperative/block.hpp"
#include "primitives/sort/sample/buckets.hpp"
#include "primitives/sort/sample/splitter_window.hpp"

namespace starling::primitives::detail {

template <class Tuning, class Task, unsigned rows>
struct DealKernel {
  using Level = SortLevel<Tuning, Task>;
  static constexpr unsigned threads = Tuning::deal_threads;
  static constexpr unsigned blocks_per_multiprocessor = Tuning::deal_blocks;

  static constexpr unsigned tile_size = threads * rows;
  static constexpr unsigned bins_per_thread = divide_up(Level::window, threads);

  struct Shared {
    std::uint64_t halves[tile_size];  ///< Half of each record at a time, to save shared memory.
    SplitterTree<Level::window> splitters;
    /// Each bin's size, and later its first slot. The last bin is for items outside the window.
    Index counts[Level::window + 1];
    Index slot_to_place[Level::window];
    Index warp_totals[threads / warp_size];
    Index message;
    std::uint16_t bin_of_slot[tile_size];
  };

  Level level;
  Buckets<Level> buckets;
  BucketRows bucket_rows;
  bool fills_rows;
  Index* finished_blocks;  ///< Zero at first.

  template <class Context>
  STARLING_DEVICE void operator()(const Context& context, Shared& shared) const {
    const Index size = level.size();
    const Index bucket_count = Level::buckets_for(size);
    const bool uses_rows = bucket_count > Level::window && *level.above.strays > bucket_count / 4;
    if (fills_rows && !uses_rows) return;
    const RowShape<Level> shape(bucket_count);
    const bool reads_rows = uses_rows && !fills_rows;
    const Index tiles_per_row = divide_up(shape.room, tile_size);
    const Index tiles = reads_rows ? shape.count * tiles_per_row : divide_up(size, tile_size);
    const Index busy_blocks = at_least(at_most(tiles, context.blocks()), 1);
    if (context.block() >= busy_blocks) return;

    const Bins bins{level.above.splitters, fills_rows ? shape.count : bucket_count,
                    fills_rows ? shape.bits : 0};
    Window loaded{0, ~0U};
    for (Index tile = context.block(); tile < tiles; tile += context.blocks()) {
      SortRecord records[rows];
      Window window{0, bits_to_number(bins.count)};
      Index items = 0;
      if (reads_rows) {
        const Index row = tile / tiles_per_row;
        const Index first = tile % tiles_per_row * tile_size;
        const Index end = at_most(bucket_rows.sizes[row], shape.room);
        if (first >= end) continue;
        items = at_most(end - first, tile_size);
        window = {row << shape.bits, shape.bits};
        const SortRecord* from = bucket_rows.records + row * shape.room + first;
        STARLING_UNROLL
        for (unsigned k = 0; k < rows; ++k)
          records[k] = from[at_most(k * threads + context.thread(), items - 1)];
      } else {
        const Index first = tile * tile_size;
        items = at_most(size - first, tile_size);
        const Index middle = (first + tile_size / 2) >> Level::bucket_bits;
        if (bins.count > Level::window)
          window = {at_least(middle, Level::window / 2) - Level::window / 2, Tuning::window_bits};
        level.load(first + context.thread(), threads, size, records);
      }
      if (window != loaded) shared.splitters.load(bins, window, context.thread(), threads);
      loaded = window;
      for (Index bin = context.thread(); bin <= window.size(); bin += threads) shared.counts[bin] = 0;
      context.sync_block();
      order_by_bin(context, shared, window, items, records);
      write(context, shared, window, items, records, shape.room, bucket_count);
    }

    if (fills_rows) return;
    context.sync_block();
    if (context.thread() == 0) shared.message = arrive(finished_blocks);
    context.sync_block();
    if (shared.message + 1 == busy_blocks) find_starts(context, shared, bucket_count);
  }

 private:
  /// Sorts the tile by bin, and reserves room in each bin. Afterwards `records[k]` holds the record of slot
  /// k * threads + thread.
  template <class Context>
  STARLING_DEVICE void order_by_bin(const Context& context, Shared& shared, Window window, Index items,
                                    SortRecord (&records)[rows]) const {
    const auto for_each_row = [&](const auto& visit) STARLING_INLINE_LAMBDA {
      STARLING_UNROLL
      for (unsigned row = 0; row < rows; ++row) {
        if (row * threads + context.thread() < items) visit(row, row * threads + context.thread());
      }
    };
    Index tags[rows];  // the bin, then also the rank within it, then the slot
    shared.splitters.find(window, records, level.ignored_bits, tags);
    for_each_row([&](unsigned row, Index) STARLING_INLINE_LAMBDA {
      tags[row] |= atomic_add(&shared.counts[tags[row]], 1) << 16U;
    });
    context.sync_block();

    Index sizes[bins_per_thread];
    Index places[bins_per_thread];
    Index total = 0;
    const Index first_bin = context.thread() * bins_per_thread;
    Index* taken = (fills_rows ? bucket_rows.sizes : buckets.sizes) + window.first + first_bin;
    STARLING_UNROLL
    for (unsigned k = 0; k < bins_per_thread; ++k) {
      total += sizes[k] = first_bin + k < window.size() ? shared.counts[first_bin + k] : 0;
      places[k] = sizes[k] > 0 ? atomic_add(taken + k, sizes[k]) : 0;
    }
    const Index first_slot = block_exclusive_sum(context, total, shared.warp_totals);
    Index slot = first_slot;
    STARLING_UNROLL
    for (unsigned k = 0; k < bins_per_thread; ++k) {
      if (first_bin + k < window.size()) shared.counts[first_bin + k] = slot;
      slot += sizes[k];
    }
    if (context.thread() == threads - 1) shared.counts[window.size()] = slot;
    context.sync_block();

    for_each_row([&](unsigned row, Index) STARLING_INLINE_LAMBDA {
      const auto bin = static_cast<std::uint16_t>(tags[row]);
      tags[row] = shared.counts[bin] + (tags[row] >> 16U);
      shared.bin_of_slot[tags[row]] = bin;
      shared.halves[tags[row]] = records[row].word;
    });
    context.sync_block();
    for_each_row([&](unsigned row, Index mine)
                     STARLING_INLINE_LAMBDA { records[row].word = shared.halves[mine]; });
    context.sync_block();
    for_each_row([&](unsigned row, Index) STARLING_INLINE_LAMBDA {
      shared.halves[tags[row]] = std::uint64_t{records[row].value} << 32U | records[row].index;
    });
    slot = first_slot;
    STARLING_UNROLL
    for (unsigned k = 0; k < bins_per_thread; ++k) {
      if (sizes[k] > 0) shared.slot_to_place[first_bin + k] = places[k] - slot;
      slot += sizes[k];
    }
    context.sync_block();
    for_each_row([&](unsigned row, Index mine) STARLING_INLINE_LAMBDA {
      records[row].index = static_cast<Index>(shared.halves[mine]);
      records[row].value = static_cast<Index>(shared.halves[mine] >> 32U);
    });
  }

  template <class Context>
  STARLING_DEVICE void write(const Context& context, const Shared& shared, Window window, Index items,
                             const SortRecord (&records)[rows], Index row_room, Index bucket_count) const {
    const Index room = fills_rows ? row_room : buckets.room;
    SortRecord* target =
        (fills_rows ? bucket_rows.records : buckets.records) + std::size_t{window.first} * room;
    unsigned left_over = 0;
    STARLING_UNROLL
    for (unsigned row = 0; row < rows; ++row) {
      const Index slot = row * threads + context.thread();
      if (slot >= items) break;
      const Index bin = shared.bin_of_slot[slot];
      const Index place = bin < window.size() ? shared.slot_to_place[bin] + slot : room;
      if (place < room) {
        target[bin * room + place] = records[row];
      } else {
        left_over |= 1U << row;
      }
    }
    for (; left_over != 0; left_over &= left_over - 1) {
      const unsigned row = lowest_one(left_over);
      SortRecord record = records[0];
      STARLING_UNROLL
      for (unsigned k = 1; k < rows; ++k) record = k == row ? records[k] : record;
      const Index slot = row * threads + context.thread();
      if (const Index bin = shared.bin_of_slot[slot]; bin < window.size() && !fills_rows) {
        buckets.put(window.first + bin, shared.slot_to_place[bin] + slot, record);
      } else {
        const Index bucket = Bins{level.above.splitters, bucket_count, 0}.find(level.rank(record));
        buckets.put(bucket, atomic_add(&buckets.sizes[bucket], 1), record);
      }
    }
  }

  /// Scans the buckets' sizes to find where each starts in the sorted order. Only the last block runs this.
  template <class Context>
  STARLING_DEVICE void find_starts(const Context& context, Shared& shared, Index count) const {
    constexpr unsigned run = 8;
    Index before = 0;
    for (Index base = 0; base <= count; base += threads * run) {
      const Index first = base + context.thread() * run;
      Index sizes[run];
      Index total = 0;
      STARLING_UNROLL
      for (unsigned k = 0; k < run; ++k) total += sizes[k] = first + k < count ? buckets.sizes[first + k] : 0;
      Index start = before + block_exclusive_sum(context, total, shared.warp_totals);
      STARLING_UNROLL
      for (unsigned k = 0; k < run; ++k) {
        if (first + k <= count) buckets.starts[first + k] = start;
        start += sizes[k];
      }
      if (context.thread() == threads - 1) shared.message = start;
      context.sync_block();
      before = shared.message;
    }
  }
};

}  // namespace starling::primitives::detail
