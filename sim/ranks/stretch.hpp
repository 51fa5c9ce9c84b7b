// Consecutive places in a list that may be longer than any one rank can hold.
#pragma once

#include <cstdint>

#include "sim/math/number.hpp"

namespace starling::sim::detail {

struct Stretch {
  std::uint64_t first;
  std::uint64_t end;

  [[nodiscard]] STARLING_INLINE std::uint64_t size() const { return end - first; }
  [[nodiscard]] STARLING_INLINE bool holds(std::uint64_t place) const {
    return first <= place && place < end;
  }

  /// What the two have in common, counted from this one's start.
  [[nodiscard]] STARLING_INLINE Stretch part_of(const Stretch& other) const {
    const std::uint64_t low = minimum(maximum(other.first, first), end);
    return {low - first, maximum(minimum(other.end, end), low) - first};
  }
};

}  // namespace starling::sim::detail
