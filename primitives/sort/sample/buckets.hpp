// The sample sort's buckets, which hold a level's items after they are distributed and until they are sorted.
//
// Sizes are not counted beforehand. Each bucket has room for one and a half times the mean, which suffices
// for 97% of them. An item that does not fit leaves only its index, in one of its bucket's linked lists.
#pragma once

#include "primitives/core/atomic.hpp"
#include "primitives/sort/sample/level.hpp"

namespace starling::primitives::detail {

template <class Level>
struct Buckets {
  static constexpr Index room = (3U << Level::bucket_bits) / 2;
  static constexpr Index lists = room / 12;

  SortRecord* records;  ///< [bucket][place]
  Index* sizes;         ///< Zero at first.
  Index* starts;        ///< In the sorted order; one more than there are buckets.
  Index* list_heads;    ///< [bucket][list]. The size tells how long each list is, so none needs an end.
  Index* next_in_list;  ///< By index in the input.

  STARLING_INLINE void put(Index bucket, Index place, const SortRecord& record) const {
    if (place < room) {
      records[bucket * room + place] = record;
    } else {
      next_in_list[record.index] = atomic_exchange(&list_heads[bucket * lists + place % lists], record.index);
    }
  }

  /// Calls visit(record) for this thread's share of a bucket, out of `threads` shares.
  template <class Visit>
  STARLING_INLINE void for_each(const Level& level, Index bucket, Index size, Index thread, Index threads,
                                const Visit& visit) const {
    for (Index place = thread; place < at_most(size, room); place += threads)
      visit(records[bucket * room + place]);
    for (Index first = room + thread; first < at_most(size, room + lists); first += threads) {
      const Index* link = &list_heads[bucket * lists + first % lists];
      for (Index place = first; place < size; place += lists) {
        visit(level.from_input(*link));
        link = &next_in_list[*link];
      }
    }
  }
};

/// A row is a coarse bin that covers several consecutive buckets. Unordered input is distributed to rows
/// first, and from there to buckets. Rows vary little in size; an item that does not fit in its row goes
/// straight to its bucket.
struct BucketRows {
  SortRecord* records;  ///< [row][place]
  Index* sizes;         ///< Zero at first.
};

template <class Level>
struct RowShape {
  unsigned bits;  ///< log2 of the buckets in a row.
  Index count;
  Index room;

  STARLING_INLINE explicit RowShape(Index buckets)
      : bits(bits_to_number(buckets) / 2),
        count(((buckets - 1) >> bits) + 1),
        room((9U << (bits + Level::bucket_bits)) / 8) {}

  /// How many records the rows need, for any number of buckets up to `buckets`.
  static std::size_t most_records(Index buckets) {
    const RowShape shape(buckets);
    return std::size_t{shape.count} * shape.room;
  }
};

}  // namespace starling::primitives::detail
