// The Chebyshev polynomials of the far images' series, and their derivatives.
#pragma once

#include "sim/gravity/far_images/far_image_kernel.hpp"
#include "sim/math/taylor_terms.hpp"

namespace starling::sim::detail {

template <class Real>
using AxisTerms = Series<Real, far_image_order>;

/// [k][n] is the k-th derivative of T_n at x, times step^k.
template <int most, class Real>
STARLING_INLINE Series<AxisTerms<Real>, most + 1> chebyshev(Real x, Real step) {
  Series<AxisTerms<Real>, most + 1> t{};
  t[0][0] = 1;
  unrolled<1, int{far_image_order}>([&](auto n) STARLING_INLINE_LAMBDA {
    unrolled<0, most + 1>([&](auto k) STARLING_INLINE_LAMBDA {
      Real of_product = x * t[k][n - 1];
      if constexpr (decltype(k)::value > 0) of_product += static_cast<Real>(k) * step * t[k - 1][n - 1];
      if constexpr (decltype(n)::value == 1) {
        t[k][n] = of_product;
      } else {
        t[k][n] = 2 * of_product - t[k][n - 2];
      }
    });
  });
  return t;
}

}  // namespace starling::sim::detail
