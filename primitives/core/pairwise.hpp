// Pairwise summation: the order in which items are combined, on every back end and with any tile size.
//
// The total of n items is that of the first 2^k (the largest power of two below n) combined with that of the
// rest. The exclusive prefix of item i combines one block for each set bit of i, from left to right: for i =
// 13, the blocks are the first 8 items, the next 4 and the next 1. Operands never swap, so an operator need
// not commute, and a sum's rounding error grows only as log n.
#pragma once

#include "primitives/core/bits.hpp"

namespace starling::primitives::detail {

/// An optional total. An operator's identity is not known, so the total of no items has no value.
template <class T>
struct Maybe {
  T value;
  bool exists;

  template <class Operator>
  [[nodiscard]] STARLING_INLINE Maybe then(const T& next, const Operator& combine) const {
    return {exists ? static_cast<T>(combine(value, next)) : next, true};
  }
};

/// The total of item(0) to item(present - 1), where 1 <= present and `most` is a power of two.
template <unsigned most, unsigned first = 0, class Item, class Operator>
STARLING_INLINE auto fold_pairwise(const Item& item, unsigned present, const Operator& combine) {
  if constexpr (most == 1) {
    return item(first);
  } else {
    auto total = fold_pairwise<most / 2, first>(item, present, combine);
    if (first + most / 2 < present) {
      total = combine(total, fold_pairwise<most / 2, first + most / 2>(item, present, combine));
    }
    return total;
  }
}

/// Calls visit(i, exclusive prefix of item i) for each of `size` items. `size` is a power of two.
template <unsigned size, unsigned first = 0, class Item, class T, class Operator, class Visit>
STARLING_INLINE void spread_pairwise(const Item& item, const Maybe<T>& before, const Operator& combine,
                                     const Visit& visit) {
  if constexpr (size == 1) {
    visit(first, before);
  } else {
    const T left = fold_pairwise<size / 2, first>(item, first + size / 2, combine);
    spread_pairwise<size / 2, first>(item, before, combine, visit);
    spread_pairwise<size / 2, first + size / 2>(item, before.then(left, combine), combine, visit);
  }
}

/// Where the pairwise order splits `size` items: the largest power of two below `size`, which must exceed 1.
template <class Offset>
Offset left_part(Offset size) {
  return Offset{1} << (bits_to_number(size) - 1);
}

/// The total of item(first) and those after it, for any size but zero. Recursive, so only for the CPU.
template <class T, class Offset, class Item, class Operator>
T fold_span(const Item& item, Offset first, Offset size, const Operator& combine) {
  constexpr unsigned unrolled = sizeof(T) <= 8 ? 32 : 4;
  if (size <= unrolled) {
    const auto at = [&](unsigned place) STARLING_INLINE_LAMBDA -> T { return item(first + place); };
    return fold_pairwise<unrolled>(at, static_cast<unsigned>(size), combine);
  }
  const Offset left = left_part(size);
  const T total = fold_span<T>(item, first, left, combine);
  return combine(total, fold_span<T, Offset>(item, first + left, size - left, combine));
}

}  // namespace starling::primitives::detail
