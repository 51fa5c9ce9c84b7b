// What a floating-point result may depend on.
//
// Every back end and tuning combines items in the same order (pairwise.hpp). Results can then differ only in
// how a compiler rounds the operator, such as by fusing a multiply and an add. So the strictest level allows
// only operators whose rounding is fixed.
#pragma once

#include <cstdint>
#include <type_traits>

#include "primitives/core/operators.hpp"

namespace starling::primitives {

enum class Determinism : std::uint8_t {
  none,
  run_to_run,  ///< The same bits from the same build on the same back end.
  gpu_to_gpu,  ///< The same bits on every GPU and the CPU, with any tuning.
};

namespace detail {

/// An IEEE addition that is never fused with a product that feeds it, and keeps subnormal numbers.
struct StrictSum {
  template <class T>
  STARLING_INLINE T operator()(T a, T b) const {
#ifdef __CUDA_ARCH__
    if constexpr (sizeof(T) == 4) {
      asm("add.rn.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    } else {
      asm("add.rn.f64 %0, %0, %1;" : "+d"(a) : "d"(b));
    }
    return a;
#else
    const volatile T rounded_a = a;
    const volatile T rounded_b = b;
    return rounded_a + rounded_b;
#endif
  }
};

template <Determinism level, class T, class Operator>
auto operator_for(Operator combine) {
  constexpr bool is_real = std::is_same_v<T, float> || std::is_same_v<T, double>;
  if constexpr (level == Determinism::gpu_to_gpu && is_real && std::is_same_v<Operator, Sum>) {
    return StrictSum{};
  } else {
    constexpr bool only_chooses = std::is_same_v<Operator, Min> || std::is_same_v<Operator, Max>;
    static_assert(level != Determinism::gpu_to_gpu || std::is_integral_v<T> || only_chooses,
                  "Determinism::gpu_to_gpu needs integers, Min, Max, or Sum of float or double: compilers "
                  "round other operators differently. Use Determinism::run_to_run.");
    return combine;
  }
}

}  // namespace detail
}  // namespace starling::primitives
