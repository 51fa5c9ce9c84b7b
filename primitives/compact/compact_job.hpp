// Stream compaction, which serves both select and reduce-by-key. Some items are marked, and each marked item
// writes its key to the next output position. In reduce-by-key a mark is the head flag of a segmented scan:
// it begins a group, and also writes the total of the group before. An extra mark after the last item closes
// the last group.
//
// Values are combined in one order on every back end: left to right in runs of 4, by doubling distances
// (Kogge & Stone 1973) over the 32 runs of a row, and pairwise over the rows.
#pragma once

#include "primitives/iterators/iterators.hpp"
#include "primitives/scan/tile_prefix.hpp"

namespace starling::primitives::detail {

/// The value that is scanned: the number of marks so far, and the total of the values since the latest mark.
template <class Offset, class Value>
struct Marked {
  Offset marks;
  Value total;
};

template <class Offset>
struct Marked<Offset, NoValue> {
  Offset marks;
};

/// `Marker` decides which items are marked. It has
///
///   keys                      the input iterator
///   is_aligned()              whether its inputs allow vector loads
///   load<whole>(first, end)   a `Loaded`, which holds a run of `keys`
///   marks(loaded, first)      one bit for each item of the run
template <class Offset, class Marker, class Values, class KeyOutput, class TotalOutput, class Integer,
          class Operator>
struct CompactJob {
  using Value = ValueOf<Values>;
  using Total = Marked<Offset, Value>;
  static constexpr bool has_keys = !std::is_same_v<KeyOutput, DiscardIterator>;
  static constexpr bool has_values = !std::is_same_v<Value, NoValue>;
  using Key = std::conditional_t<has_keys, ValueOf<decltype(Marker::keys)>, NoValue>;

  struct Loaded {
    typename Marker::Loaded for_marker;
    Run<Value, scan_run> values;
  };

  struct Items {
    Run<Key, scan_run> keys;
    Run<Value, scan_run> totals;  ///< The inclusive segmented scan of the run's values.
    unsigned marks;

    [[nodiscard]] STARLING_INLINE bool is_marked(unsigned place) const { return (marks >> place & 1U) != 0; }
  };

  Marker marker;
  Values values;
  KeyOutput key_output;
  TotalOutput total_output;
  CountOutput<Integer> found;
  Operator combine;

  [[nodiscard]] STARLING_INLINE bool is_aligned() const {
    return marker.is_aligned() && detail::is_aligned<scan_run>(values, 0);
  }

  /// There must be at least one item.
  template <bool whole>
  [[nodiscard]] STARLING_INLINE Loaded load(Offset first, Offset end) const {
    return {marker.template load<whole>(first, end), load_run<scan_run, whole>(values, first, end)};
  }

  template <bool whole>
  [[nodiscard]] STARLING_INLINE Items mark(const Loaded& loaded, Offset first, Offset end) const {
    Items items{{}, loaded.values, marker.marks(loaded.for_marker, first)};
    if constexpr (has_keys) items.keys = loaded.for_marker.keys;
    if constexpr (!whole) {
      const unsigned last = 1U << at_most(end - at_most(first, end), scan_run);
      items.marks = (items.marks & (last - 1)) | (has_values && first <= end ? last % (1U << scan_run) : 0);
    }
    if constexpr (has_values) {
      STARLING_UNROLL
      for (unsigned place = 1; place < scan_run; ++place) {
        if (!items.is_marked(place))
          items.totals[place] = combine(items.totals[place - 1], items.totals[place]);
      }
    }
    return items;
  }

  /// The total of the group that ends just before a marked item, counting only the items of this row.
  /// `earlier` is the segmented scan's result for the row's earlier runs.
  [[nodiscard]] STARLING_INLINE Value closed_by(const Items& items, unsigned place, const Value& earlier,
                                                bool is_first_run) const {
    if (place == 0) return earlier;
    const bool began_here = is_first_run || (items.marks & ((1U << place) - 1)) != 0;
    return began_here ? items.totals[place - 1]
                      : static_cast<Value>(combine(earlier, items.totals[place - 1]));
  }

  /// The group that ends at a row's first mark may have begun in an earlier row. This adds that part.
  [[nodiscard]] STARLING_INLINE Value with_earlier_rows(const Value& before_row, const Value& in_row,
                                                        bool opens_row) const {
    return opens_row ? before_row : static_cast<Value>(combine(before_row, in_row));
  }

  /// Writes this thread's share of the outputs of `size` marks. `first` is the number of marks before them,
  /// and `has_end` says that the input ends among these items.
  STARLING_INLINE void write(const Key* keys, const Value* totals, Offset first, unsigned size, bool has_end,
                             unsigned thread, unsigned threads) const {
    const unsigned real = size - (has_values && has_end ? 1 : 0);
    if (has_end && thread == 0) found.set(std::uint64_t{first} + real);
    if constexpr (has_keys) {
      const unsigned fitting = found.room_for(first, real);
      copy(keys, key_output, first, fitting, thread, threads);
    }
    if constexpr (has_values) {
      const unsigned skipped = first == 0 && size > 0 ? 1 : 0;
      const std::size_t group = std::size_t{first} + skipped - 1;
      const unsigned fitting = found.room_for(group, size - skipped);
      copy(totals + skipped, total_output, group, fitting, thread, threads);
    }
  }

  STARLING_INLINE Total operator()(const Total& a, const Total& b) const {
    if constexpr (has_values) {
      return {a.marks + b.marks, b.marks > 0 ? b.total : static_cast<Value>(combine(a.total, b.total))};
    } else {
      return {a.marks + b.marks};
    }
  }

 private:
  /// A copy whose stores are aligned to the warp, since writing part of a memory sector costs more than
  /// writing all of it.
  template <class T, class Output>
  STARLING_INLINE static void copy(const T* from, const Output& output, std::size_t first, unsigned size,
                                   unsigned thread, unsigned threads) {
    const unsigned misalignment = first % threads;
    const std::size_t aligned = first - misalignment;
    if (thread >= misalignment && thread - misalignment < size)
      output[aligned + thread] = from[thread - misalignment];
    for (unsigned place = thread + threads; place < size + misalignment; place += threads)
      output[aligned + place] = from[place - misalignment];
  }
};

}  // namespace starling::primitives::detail
