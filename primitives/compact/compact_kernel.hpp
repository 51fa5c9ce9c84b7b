// Runs a CompactJob in one pass. Each warp gathers its outputs in shared memory, learns their position from
// the look-back, and then writes them with coalesced stores.
//
// A block looks back for one tile only after it has gathered the next. By then the earlier tiles are
// published, so it seldom waits.
#pragma once

#include "primitives/compact/compact_job.hpp"

namespace starling::primitives::detail {

template <class Tuning, class Job, class Offset>
struct CompactKernel {
  using Key = typename Job::Key;
  using Value = typename Job::Value;
  using Total = typename Job::Total;
  using Items = typename Job::Items;
  /// Half the usual, since a block holds the outputs of two tiles.
  static constexpr unsigned threads = Tuning::threads / 2;
  static constexpr unsigned blocks_per_multiprocessor = Tuning::compact_blocks;
  static constexpr unsigned item_bytes =
      at_least(sizeof(Key), 4) + (Job::has_values ? at_least(sizeof(Value), 4) : 0);
  static constexpr unsigned rows = rows_for(Tuning::compact_bytes, item_bytes);
  using Prefix = TilePrefix<Total, threads, rows>;

  struct Outputs {
    Key keys[Job::has_keys ? Prefix::warp_span : 1];
    Value totals[Job::has_values ? Prefix::warp_span : 1];
  };
  struct Shared {
    Outputs of_warp[2][Prefix::warps];
    typename Prefix::Shared prefix;
  };

  Job job;
  Count<Offset> count;
  Prefix prefix;

  /// Leaves room for the extra mark after the last item.
  STARLING_HOST_DEVICE static Index tiles_for(Offset items) {
    return static_cast<Index>(items / Prefix::tile_size + 1);
  }

  template <class Context>
  STARLING_DEVICE void operator()(const Context& context, Shared& shared) const {
    const Offset end = count.value();
    if (end == 0) {
      if (context.block() == 0 && context.thread() == 0) job.found.set(0);
      return;
    }
    const bool aligned = job.is_aligned();
    Gathered waiting{};
    unsigned taken = 0;
    prefix.for_each_tile(context, shared.prefix, tiles_for(end), [&](Index tile) STARLING_INLINE_LAMBDA {
      const Offset first = Offset{tile} * Prefix::tile_size;
      if (constexpr unsigned ahead = Tuning::prefetch_bytes / item_bytes;
          ahead > 0 && end - first >= ahead + Prefix::tile_size) {
        prefetch<threads>(context, job.marker.keys, first + ahead, Prefix::tile_size);
        prefetch<threads>(context, job.values, first + ahead, Prefix::tile_size);
      }
      const Offset warp_first = first + context.warp() * Prefix::warp_span;
      Outputs& outputs = shared.of_warp[taken % 2][context.warp()];
      const Row row = aligned && end - first >= Prefix::tile_size
                          ? gather<true>(context, outputs, warp_first, end)
                          : gather<false>(context, outputs, warp_first, end);
      const Gathered gathered{row,
                              prefix.publish(context, shared.prefix, tile, tiles_for(end), row.total, job)};
      if (taken > 0) write(context, shared, (taken - 1) % 2, waiting, end);
      waiting = gathered;
      ++taken;
    });
    if (taken > 0) write(context, shared, (taken - 1) % 2, waiting, end);
  }

 private:
  struct Row {
    Total total;
    unsigned first_slot;
    bool opens_with_mark;
  };

  struct Gathered {
    Row row;
    typename Prefix::Sums sums;
  };

  template <class Context>
  STARLING_DEVICE void write(const Context& context, Shared& shared, unsigned side, const Gathered& gathered,
                             Offset end) const {
    const Row& row = gathered.row;
    Outputs& outputs = shared.of_warp[side][context.warp()];
    const Maybe<Total> before =
        prefix.before_row(context, shared.prefix, gathered.sums, tiles_for(end), {}, job);
    if constexpr (Job::has_values) {
      if (context.lane() < rows && row.total.marks > 0 && before.exists) {
        Value& total = outputs.totals[row.first_slot];
        total = job.with_earlier_rows(before.value.total, total, row.opens_with_mark);
      }
      context.sync_warp();
    }
    const Offset warp_first =
        Offset{gathered.sums.tile} * Prefix::tile_size + context.warp() * Prefix::warp_span;
    const Offset place = shuffle(context, before.exists ? before.value.marks : 0, 0);
    const auto size = shuffle(context, static_cast<unsigned>(row.first_slot + row.total.marks), rows - 1);
    job.write(outputs.keys, outputs.totals, place, size, end - warp_first < Prefix::warp_span, context.lane(),
              warp_size);
  }

  /// Gathers the warp's marked items into `outputs`. Lane r gets the summary of row r % rows.
  template <bool whole, class Context>
  STARLING_DEVICE Row gather(const Context& context, Outputs& outputs, Offset first, Offset end) const {
    first += context.lane() * scan_run;
    typename Job::Loaded loaded[rows];
    STARLING_UNROLL
    for (unsigned row = 0; row < rows; ++row)
      loaded[row] = job.template load<whole>(first + row * scan_row, end);
    context.sync_warp();  // keeps the loads together; the compiler would otherwise delay each until its use
    Items items[rows];
    STARLING_UNROLL
    for (unsigned row = 0; row < rows; ++row)
      items[row] = job.template mark<whole>(loaded[row], first + row * scan_row, end);

    Row mine{};
    unsigned first_slot = 0;
    Index before_lane = 0;
    Index in_rows = 0;
    STARLING_UNROLL
    for (unsigned row = 0; row < rows; ++row) {
      // The number of marks in a row fits in a byte, so one scan of packed bytes counts four rows.
      if (row % 4 == 0) {
        Index counts = 0;
        STARLING_UNROLL
        for (unsigned k = 0; k < at_most(rows, 4); ++k) counts += count_ones(items[row + k].marks) << (8 * k);
        const Index through = warp_inclusive_scan(context, counts, Sum{});
        before_lane = through - counts;
        in_rows = shuffle(context, through, warp_size - 1);
      }
      const unsigned marks = in_rows >> (row % 4 * 8) & 0xffU;
      const Row gathered =
          gather_row(context, outputs, items[row], first_slot + (before_lane >> (row % 4 * 8) & 0xffU));
      if (context.lane() % rows == row) {
        mine = gathered;
        mine.total.marks = marks;
        mine.first_slot = first_slot;
      }
      first_slot += marks;
    }
    return mine;
  }

  template <class Context>
  STARLING_DEVICE Row gather_row(const Context& context, Outputs& outputs, const Items& items,
                                 unsigned slot) const {
    Row row{};
    [[maybe_unused]] Value earlier{};
    if constexpr (Job::has_values) {
      const std::uint32_t marked_lanes = context.ballot(items.marks != 0);
      const unsigned reach = leading_zeros_32((marked_lanes | 1U) << (warp_size - 1 - context.lane()));
      Value through = items.totals[scan_run - 1];
      STARLING_UNROLL
      for (unsigned distance = 1; distance < warp_size; distance *= 2) {
        const Value left = shuffle_up(context, through, distance);
        if (distance <= reach) through = job.combine(left, through);
      }
      earlier = shuffle_up(context, through, 1);
      row.total.total = shuffle(context, through, warp_size - 1);
      row.opens_with_mark = (context.ballot(items.is_marked(0)) & 1U) != 0;
    }
    STARLING_UNROLL
    for (unsigned place = 0; place < scan_run; ++place) {
      if (!items.is_marked(place)) continue;
      if constexpr (Job::has_keys) outputs.keys[slot] = items.keys[place];
      if constexpr (Job::has_values)
        outputs.totals[slot] = job.closed_by(items, place, earlier, context.lane() == 0);
      ++slot;
    }
    return row;
  }
};

}  // namespace starling::primitives::detail
