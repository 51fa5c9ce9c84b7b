// Select and reduce-by-key are one job: some items are marked, and each of those writes its key at the next
// output place. With values, a mark begins a group, and also writes the total of the group before; one more
// mark after the last item closes the last group.
//
// Values are combined in one order on every back end: left to right in runs of 4, by doubling distances
// (Kogge & Stone 1973) over the 32 runs of a row, and pairwise over the rows.
#pragma once

#include "primitives/iterators/iterators.hpp"
#include "primitives/scan/tile_prefix.hpp"

namespace starling::primitives::detail {

/// What is scanned: the marks so far, and the total since the latest.
template <class Offset, class Value>
struct Marked {
  Offset marks;
  Value total;
};

template <class Offset>
struct Marked<Offset, NoValue> {
  Offset marks;
};

/// `Marker` has `keys`, is_aligned(), load<whole>(first, end), which returns a `Loaded` with a run of `keys`,
/// and marks(loaded, first), which returns a bit for each.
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
    Run<Value, scan_run> totals;  ///< Since the latest mark in the run, up to and with each item.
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

  /// The total that a marked item closes, as far as its own row knows. `earlier` is of the runs before.
  [[nodiscard]] STARLING_INLINE Value closed_by(const Items& items, unsigned place, const Value& earlier,
                                                bool is_first_run) const {
    if (place == 0) return earlier;
    const bool began_here = is_first_run || (items.marks & ((1U << place) - 1)) != 0;
    return began_here ? items.totals[place - 1]
                      : static_cast<Value>(combine(earlier, items.totals[place - 1]));
  }

  /// Completes the total that a row's first mark closes.
  [[nodiscard]] STARLING_INLINE Value with_earlier_rows(const Value& before_row, const Value& in_row,
                                                        bool opens_row) const {
    return opens_row ? before_row : static_cast<Value>(combine(before_row, in_row));
  }

  /// Writes this thread's share of `size` marks, the first of which has the output place `first`.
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
  /// Warps write aligned stretches, since writing part of a memory sector costs more than all of it.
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
