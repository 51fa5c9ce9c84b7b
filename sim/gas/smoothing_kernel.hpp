// The cubic spline of Monaghan & Lattanzio (1985): W(r, h) = normalisation w(r / h) / h³, zero from r = h on.
#pragma once

#include <numbers>

#include "sim/math/number.hpp"

namespace starling::sim::detail {

inline constexpr float kernel_normalisation = 8 / std::numbers::pi_v<float>;
/// Times the sum of w, the number of neighbours: 4/3 pi h³ times the number density.
inline constexpr float neighbours_per_weight = 32.0F / 3;

template <class Real>
struct KernelValue {
  Real w;
  Real slope;  ///< dw/dq
};

template <class Real>
STARLING_INLINE KernelValue<Real> smoothing_kernel(Real q) {
  const Real outer = maximum(1.0F - q, Real{});
  const Real inner = maximum(0.5F - q, Real{});
  const Real outer2 = outer * outer;
  const Real inner2 = inner * inner;
  return {2.0F * outer2 * outer - 8.0F * inner2 * inner, 24.0F * inner2 - 6.0F * outer2};
}

}  // namespace starling::sim::detail
