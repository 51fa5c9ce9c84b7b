// A scan in one pass. A tile stays in registers from its load to its store.
#pragma once

#include "primitives/iterators/access.hpp"
#include "primitives/scan/tile_prefix.hpp"

namespace starling::primitives::detail {

/// The initial value of a scan that has none.
struct Inclusive {};

template <class T, class Input, class Output, class Initial, class Operator>
struct ScanJob {
  using Total = T;
  using Items = Run<ValueOf<Input>, scan_run>;
  static constexpr bool is_inclusive = std::is_same_v<Initial, Inclusive>;

  Input input;
  Output output;
  Initial initial;
  Operator combine;

  [[nodiscard]] STARLING_INLINE Maybe<T> start() const {
    if constexpr (is_inclusive) {
      return {};
    } else {
      return {value_of(initial), true};
    }
  }

  [[nodiscard]] STARLING_INLINE T total(const Items& items) const {
    const auto item = [&](unsigned place) STARLING_INLINE_LAMBDA { return static_cast<T>(items[place]); };
    return fold_pairwise<scan_run>(item, scan_run, combine);
  }

  template <bool whole, class Offset>
  STARLING_INLINE void store(const Items& items, Offset first, Offset end, const Maybe<T>& before_run) const {
    const auto item = [&](unsigned place) STARLING_INLINE_LAMBDA { return static_cast<T>(items[place]); };
    Run<T, scan_run> results;
    spread_pairwise<scan_run>(
        item, before_run, combine, [&](unsigned place, const Maybe<T>& before) STARLING_INLINE_LAMBDA {
          results[place] = is_inclusive ? before.then(item(place), combine).value : before.value;
        });
    store_run<whole>(output, first, end, results);
  }
};

template <class Tuning, class Job, class Offset>
struct ScanKernel {
  using Total = typename Job::Total;
  using Items = typename Job::Items;
  static constexpr unsigned threads = Tuning::threads;
  static constexpr unsigned blocks_per_multiprocessor = Tuning::scan_blocks;
  static constexpr unsigned item_bytes = at_least(sizeof(Total), sizeof(Items) / scan_run);
  static constexpr unsigned rows = rows_for(Tuning::scan_bytes, item_bytes);
  using Prefix = TilePrefix<Total, threads, rows>;
  using Shared = typename Prefix::Shared;

  Job job;
  Count<Offset> count;
  Prefix prefix;

  STARLING_HOST_DEVICE static Index tiles_for(Offset items) {
    return static_cast<Index>(divide_up(items, Prefix::tile_size));
  }

  template <class Context>
  STARLING_DEVICE void operator()(const Context& context, Shared& shared) const {
    const Offset end = count.value();
    const bool aligned = is_aligned<scan_run>(job.input, 0) && is_aligned<scan_run>(job.output, 0);
    prefix.for_each_tile(context, shared, tiles_for(end), [&](Index tile) STARLING_INLINE_LAMBDA {
      const Offset first = Offset{tile} * Prefix::tile_size;
      if (aligned && end - first >= Prefix::tile_size) {
        scan_tile<true>(context, shared, tile, end);
      } else {
        scan_tile<false>(context, shared, tile, end);
      }
    });
  }

 private:
  template <bool whole, class Context>
  STARLING_DEVICE void scan_tile(const Context& context, Shared& shared, Index tile, Offset end) const {
    const Offset first =
        Offset{tile} * Prefix::tile_size + context.warp() * Prefix::warp_span + context.lane() * scan_run;
    Items items[rows];
    STARLING_UNROLL
    for (unsigned row = 0; row < rows; ++row)
      items[row] = load_run<scan_run, whole>(job.input, first + row * scan_row, end);

    Total lane_blocks[rows];
    Total row_total{};
    STARLING_UNROLL
    for (unsigned row = 0; row < rows; ++row) {
      lane_blocks[row] = warp_sweep_up(context, job.total(items[row]), job.combine);
      const Total total = shuffle(context, lane_blocks[row], warp_size - 1);
      if (context.lane() % rows == row) row_total = total;
    }
    const Maybe<Total> before = prefix.before_row(
        context, shared, prefix.publish(context, shared, tile, tiles_for(end), row_total, job.combine),
        tiles_for(end), job.start(), job.combine);
    STARLING_UNROLL
    for (unsigned row = 0; row < rows; ++row) {
      const Maybe<Total> before_row{shuffle(context, before.value, row),
                                    !Job::is_inclusive || row > 0 || first >= scan_row};
      job.template store<whole>(
          items[row], first + row * scan_row, end,
          warp_sweep_down(context, lane_blocks[row], context.lane(), before_row, job.combine));
    }
  }
};

}  // namespace starling::primitives::detail
