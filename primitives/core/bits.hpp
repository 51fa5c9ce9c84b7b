// Bit counting, which <bit> does not offer to device code.
#pragma once

#include <cstdint>

#include "primitives/core/portability.hpp"

namespace starling::primitives {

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

/// The position of the lowest set bit, or 32 if there is none.
STARLING_INLINE unsigned lowest_one(std::uint32_t bits) { return count_ones(~bits & (bits - 1)); }

}  // namespace starling::primitives
