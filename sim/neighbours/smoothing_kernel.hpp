// W(r, h) = normalisation w(r / h) / h³, which is zero from r = h on, with w(0) = 1. The constants are those
// of Dehnen & Aly (2012, MNRAS 425, 1068).
#pragma once

#include <cmath>
#include <numbers>

#include "sim/math/number.hpp"
#include "sim/settings.hpp"

namespace starling::sim::detail {

template <class Real>
struct KernelValue {
  Real w;
  Real slope;  ///< dw/dq
};

struct CubicSpline {
  template <class Real>
  STARLING_INLINE static KernelValue<Real> at(Real q) {
    const Real outer = short_of_one(q, splat<Real>(1));
    const Real inner = short_of_one(q, splat<Real>(2));
    const Real inner2 = inner * inner;
    const Real outer2 = outer * outer;
    return {2.0F * outer2 * outer - inner2 * inner, 6.0F * (inner2 - outer2)};
  }
};

struct WendlandC2 {
  template <class Real>
  STARLING_INLINE static KernelValue<Real> at(Real q) {
    const Real rest = short_of_one(q, splat<Real>(1));
    const Real rest3 = rest * rest * rest;
    return {rest3 * rest * (1.0F + 4.0F * q), -20.0F * q * rest3};
  }
};

struct WendlandC4 {
  template <class Real>
  STARLING_INLINE static KernelValue<Real> at(Real unbounded) {
    const Real q = minimum(unbounded, splat<Real>(1));
    const Real rest = 1.0F - q;
    const Real rest5 = (rest * rest) * (rest * rest) * rest;
    return {rest5 * rest * (1.0F + q * (6.0F + 35.0F / 3 * q)), q * (-56.0F / 3 - 280.0F / 3 * q) * rest5};
  }
};

/// Calls `use` with the kernel as a type, so that a loop inside it need not choose again.
template <class Use>
STARLING_INLINE void with_shape(GasKernel kernel, const Use& use) {
  if (kernel == GasKernel::cubic) {
    use(CubicSpline{});
  } else if (kernel == GasKernel::wendland_c2) {
    use(WendlandC2{});
  } else {
    use(WendlandC4{});
  }
}

struct KernelConstants {
  GasKernel kind;
  float normalisation;
  float width;       ///< Its standard deviation, relative to that of a cubic spline of the same support.
  float own_excess;  ///< The share of a particle's own weight by which densities would be too high.

  static KernelConstants of(const GasSettings& gas) {
    constexpr float pi = std::numbers::pi_v<float>;
    const auto excess = [&](double at_100, double power) {
      return static_cast<float>(at_100 * std::pow(gas.neighbours / 100, -power));
    };
    if (gas.kernel == GasKernel::cubic) return {gas.kernel, 8 / pi, 1, 0};
    if (gas.kernel == GasKernel::wendland_c2)
      return {gas.kernel, 21 / (2 * pi), 0.9428F, excess(0.0294, 0.977)};
    return {gas.kernel, 495 / (32 * pi), 0.8269F, excess(0.01342, 1.579)};
  }

  /// The sum of w that gives this number of neighbours, which is 4/3 pi h³ times the number density.
  [[nodiscard]] float weight_of(double neighbours) const {
    return static_cast<float>(neighbours) / (4 * std::numbers::pi_v<float> / 3 * normalisation);
  }
};

}  // namespace starling::sim::detail
