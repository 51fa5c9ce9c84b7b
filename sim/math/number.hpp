// What a formula may do with its number type `Real`, beyond arithmetic and comparison. `Real` is float on the
// GPU, a SIMD vector of floats on the CPU, and double in the reference. Formulas do not branch on it.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include "primitives/core/portability.hpp"

namespace starling::sim {

inline constexpr float infinity = std::numeric_limits<float>::infinity();

/// The type of a constant that mixes with `Real`.
template <class Real>
using Scalar = std::conditional_t<std::is_same_v<Real, double>, double, float>;

/// Broadcasts a scalar to every lane of `Real`.
template <class Real>
STARLING_INLINE Real splat(Scalar<Real> value) {
  return value - Real{};  // subtracting zero keeps even -0, so the compiler can drop it
}

template <class Mask, class Real>
STARLING_INLINE Real select(Mask condition, Real if_true, Real if_false) {
  return condition ? if_true : if_false;
}

template <class Real>
STARLING_INLINE Real minimum(Real a, Real b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<Real, float>) return fminf(a, b);
#endif
  return b < a ? b : a;
}

template <class Real>
STARLING_INLINE Real maximum(Real a, Real b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<Real, float>) return fmaxf(a, b);
#endif
  return a < b ? b : a;
}

/// 1 - a b for a product that is not negative, but zero where that is negative or not a number. On a GPU it
/// is one instruction.
template <class Real>
STARLING_INLINE Real short_of_one(Real a, Real b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<Real, float>) {
    float result = 0;
    asm("fma.rn.ftz.sat.f32 %0, %1, %2, 0f3F800000;" : "=f"(result) : "f"(-a), "f"(b));
    return result;
  }
#endif
  return maximum(Real{}, 1 - a * b);
}

template <class Real>
STARLING_INLINE Real absolute(Real value) {
  if constexpr (std::is_floating_point_v<Real>) {
    return std::fabs(value);
  } else {
    return maximum(value, -value);
  }
}

/// The maximum with zero, for which a CPU's compiler would branch.
STARLING_INLINE float positive_part(float value) {
#ifdef __CUDA_ARCH__
  return fmaxf(value, 0);
#else
  return 0.5F * (value + std::fabs(value));
#endif
}

template <class Real>
STARLING_INLINE Real inverse_sqrt(Real value) {
  if constexpr (std::is_floating_point_v<Real>) {
#ifdef __CUDA_ARCH__
    return rsqrt(value);
#else
    return 1 / std::sqrt(value);
#endif
  } else {
    Real root = value;
    for (unsigned lane = 0; lane < sizeof(Real) / sizeof(float); ++lane)
      root[lane] = __builtin_sqrtf(value[lane]);
    return 1.0F / root;
  }
}

/// Good to a unit or two in the last place. On a GPU that is one instruction.
STARLING_INLINE float quick_sqrt(float value) {
#ifdef __CUDA_ARCH__
  asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(value));
  return value;
#else
  return std::sqrt(value);
#endif
}

STARLING_INLINE std::uint32_t bits_of(float value) {
  std::uint32_t bits = 0;
  std::memcpy(&bits, &value, sizeof(bits));
  return bits;
}

STARLING_INLINE float float_of(std::uint32_t bits) {
  float value = 0;
  std::memcpy(&value, &bits, sizeof(value));
  return value;
}

/// Division that is good to two units in the last place. On a GPU that is several times cheaper than exact.
template <class Real>
STARLING_INLINE Real quotient(Real numerator, Real denominator) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<Real, float>) return __fdividef(numerator, denominator);
#endif
  return numerator / denominator;
}

}  // namespace starling::sim
