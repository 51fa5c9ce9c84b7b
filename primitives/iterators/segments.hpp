// Segments given by two iterators of offsets.
#pragma once

#include "primitives/core/count.hpp"
#include "primitives/iterators/access.hpp"

namespace starling::primitives::detail {

template <class Offset>
struct Span {
  Offset first;
  Offset size;
};

/// A segment that ends before it begins is empty. One that runs past the input, or is longer than `largest`,
/// is cut short and recorded in `overflow`.
template <class Begins, class Ends, class SegmentOffset, class Offset = OffsetFor<ValueOf<Ends>>>
struct Segments {
  Begins begins;
  Ends ends;
  Count<SegmentOffset> segments;
  std::uint64_t largest;
  Overflow* overflow;

  [[nodiscard]] STARLING_INLINE SegmentOffset count() const { return segments.value(); }

  [[nodiscard]] STARLING_INLINE Span<Offset> within(std::uint64_t segment, std::uint64_t items) const {
    const auto begin = read(begins, segment);
    const auto end = read(ends, segment);
    if (!(begin < end)) return {0, 0};
    const std::uint64_t first = cut(static_cast<std::uint64_t>(begin), items);  // One below zero is huge.
    const std::uint64_t inside = cut(static_cast<std::uint64_t>(end), items);
    if (first >= inside) return {0, 0};
    return {static_cast<Offset>(first), static_cast<Offset>(cut(inside - first, largest))};
  }

 private:
  [[nodiscard]] STARLING_INLINE std::uint64_t cut(std::uint64_t value, std::uint64_t limit) const {
    if (value > limit) *overflow = {value, limit};
    return at_most(value, limit);
  }
};

}  // namespace starling::primitives::detail
