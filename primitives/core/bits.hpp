// Integer helpers that the standard library does not offer to device code.
#pragma once

#include <cstdint>
#include <type_traits>

#include "primitives/core/portability.hpp"

namespace starling::primitives::detail {

STARLING_INLINE unsigned count_ones(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return static_cast<unsigned>(__popc(bits));
#else
  return static_cast<unsigned>(__builtin_popcount(bits));
#endif
}

/// `bits` must not be zero.
STARLING_INLINE unsigned leading_zeros(std::uint64_t bits) {
#ifdef __CUDA_ARCH__
  return static_cast<unsigned>(__clzll(static_cast<long long>(bits)));
#else
  return static_cast<unsigned>(__builtin_clzll(bits));
#endif
}

/// `bits` must not be zero.
STARLING_INLINE unsigned leading_zeros_32(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return static_cast<unsigned>(__clz(static_cast<int>(bits)));
#else
  return static_cast<unsigned>(__builtin_clz(bits));
#endif
}

/// The position of the highest set bit. There must be one.
STARLING_INLINE unsigned highest_one(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  unsigned position = 0;
  asm("bfind.u32 %0, %1;" : "=r"(position) : "r"(bits));
  return position;
#else
  return 31 - leading_zeros_32(bits);
#endif
}

/// The position of the lowest set bit, or 32 if there is none.
STARLING_INLINE unsigned lowest_one(std::uint32_t bits) { return count_ones(~bits & (bits - 1)); }

STARLING_INLINE std::uint64_t rotate_left(std::uint64_t bits, unsigned distance) {
  return bits << distance % 64 | bits >> (64 - distance) % 64;
}

/// How many bits it takes to write `value`.
STARLING_INLINE unsigned bit_width(std::uint64_t value) { return value == 0 ? 0 : 64 - leading_zeros(value); }

/// How many bits it takes to number this many items from zero.
STARLING_INLINE unsigned bits_to_number(std::uint64_t items) { return items == 0 ? 0 : bit_width(items - 1); }

template <class Integer>
STARLING_HOST_DEVICE constexpr Integer divide_up(Integer items, std::type_identity_t<Integer> group) {
  return items / group + (items % group != 0 ? 1 : 0);
}

template <class Integer>
STARLING_HOST_DEVICE constexpr Integer at_most(Integer value, std::type_identity_t<Integer> limit) {
  return value < limit ? value : limit;
}

template <class Integer>
STARLING_HOST_DEVICE constexpr Integer at_least(Integer value, std::type_identity_t<Integer> limit) {
  return value > limit ? value : limit;
}

}  // namespace starling::primitives::detail
