// Counts as kernels see them, whether the caller gave a number or a stored count.
#pragma once

#include <cstring>
#include <limits>
#include <type_traits>
#include <utility>

#include "primitives/core/bits.hpp"
#include "primitives/core/stored.hpp"

namespace starling::primitives::detail {

/// The latest count that was above its capacity; all zero if there was none.
struct Overflow {
  std::uint64_t count;
  std::uint64_t capacity;
};

template <class Integer>
using OffsetFor = std::conditional_t<sizeof(Integer) <= 4, std::uint32_t, std::uint64_t>;

template <class OffsetType>
class Count {
 public:
  using Offset = OffsetType;

  STARLING_HOST_DEVICE explicit Count(Offset value) : capacity_(value) {}
  STARLING_HOST_DEVICE Count(const void* stored, Offset capacity, Overflow* overflow = nullptr)
      : stored_(stored), overflow_(overflow), capacity_(capacity) {}

  [[nodiscard]] STARLING_HOST_DEVICE Offset capacity() const { return capacity_; }

  /// The count, clamped to the capacity. It may lie in device memory, so only back-end code may call this.
  [[nodiscard]] STARLING_INLINE Offset value() const {
    if (stored_ == nullptr) return capacity_;
#ifdef __CUDA_ARCH__
    const Offset value = *static_cast<const Offset*>(stored_);
#else
    Offset value = 0;
    std::memcpy(&value, stored_, sizeof(value));  // its own type may be another of this size
#endif
    if (value > capacity_ && overflow_ != nullptr) *overflow_ = {value, capacity_};
    return at_most(value, capacity_);
  }

 private:
  const void* stored_ = nullptr;
  Overflow* overflow_ = nullptr;
  Offset capacity_;
};

/// Kernels step past the end by up to one tile, and that must not wrap around.
template <class Offset, class Integer>
Offset checked_capacity(Integer capacity) {
  constexpr Offset room_for_a_tile = Offset{1} << 16U;
  if (std::cmp_less(capacity, 0)) throw std::invalid_argument("a count is negative");
  if (std::cmp_greater(capacity, std::numeric_limits<Offset>::max() - room_for_a_tile + 1)) {
    throw std::length_error("a count of " + std::to_string(capacity) + " needs a wider integer type");
  }
  return static_cast<Offset>(capacity);
}

template <std::integral Integer>
auto to_count(Integer value, Overflow* /*overflow*/) {
  return Count(checked_capacity<OffsetFor<Integer>>(value));
}

template <class Integer>
auto to_count(StoredCount<Integer> count, Overflow* overflow) {
  return Count(count.address, checked_capacity<OffsetFor<Integer>>(count.capacity), overflow);
}

template <class Offset>
Count<Offset> to_count(Count<Offset> count, Overflow* /*overflow*/) {
  return count;
}

/// Where a producer leaves the number of items that it found.
template <class Integer>
struct CountOutput {
  StoredCount<Integer> count;
  Overflow* overflow;

  /// How many of `size` outputs from `first` on are within the capacity.
  [[nodiscard]] STARLING_INLINE unsigned room_for(std::uint64_t first, unsigned size) const {
    return static_cast<unsigned>(at_most(count.capacity - at_most(first, count.capacity), size));
  }

  STARLING_INLINE void set(std::uint64_t found) const {
    *count.address = static_cast<Integer>(at_most(found, largest));
    const std::uint64_t capacity = at_most(count.capacity, largest);
    if (found > capacity) *overflow = {found, capacity};
  }

  static constexpr std::uint64_t largest = std::numeric_limits<Integer>::max();
};

}  // namespace starling::primitives::detail
