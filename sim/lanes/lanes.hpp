// The SIMD number type of the instruction set being compiled for: a plain compiler vector, so that the
// formula headers need no attributes of their own.
//
// In the product only lane_loops.cpp includes this. All that it uses is inlined and has internal linkage,
// because the linker could otherwise pick a wide copy of a shared function for a processor that cannot run
// it.
#pragma once

#include <cstring>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "sim/math/number.hpp"

namespace starling::sim::detail {
namespace {  // NOLINT(google-build-namespaces,misc-anonymous-namespace-in-header,cert-dcl59-cpp)

#if defined(__AVX512F__)
constexpr Index lane_count = 16;
#elif defined(__AVX2__)
constexpr Index lane_count = 8;
#else
constexpr Index lane_count = 4;
#endif

using Lanes [[gnu::vector_size(lane_count * sizeof(float))]] = float;

STARLING_INLINE bool any_below(Lanes values, Lanes limits) {
#if defined(__AVX512F__)
  return _mm512_cmp_ps_mask(values, limits, _CMP_LT_OQ) != 0;
#elif defined(__AVX2__)
  return _mm256_movemask_ps(_mm256_cmp_ps(values, limits, _CMP_LT_OQ)) != 0;
#else
  const auto below = values < limits;
  return (below[0] | below[1] | below[2] | below[3]) != 0;
#endif
}

// `One` is a struct of floats, and `Many` the same struct of Lanes.

template <class Many, class One>
STARLING_INLINE void set_lane(Many& many, Index lane, const One& one) {
  static_assert(sizeof(Many) == lane_count * sizeof(One));
  for (std::size_t field = 0; field < sizeof(One); field += sizeof(float)) {
    std::memcpy(reinterpret_cast<char*>(&many) + field * lane_count + lane * sizeof(float),
                reinterpret_cast<const char*>(&one) + field, sizeof(float));
  }
}

template <class One, class Many>
STARLING_INLINE One get_lane(const Many& many, Index lane) {
  static_assert(sizeof(Many) == lane_count * sizeof(One));
  One one;
  for (std::size_t field = 0; field < sizeof(One); field += sizeof(float)) {
    std::memcpy(reinterpret_cast<char*>(&one) + field,
                reinterpret_cast<const char*>(&many) + field * lane_count + lane * sizeof(float),
                sizeof(float));
  }
  return one;
}

}  // namespace
}  // namespace starling::sim::detail
