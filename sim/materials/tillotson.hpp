// Tillotson's (1962) equation of state for solids and their vapour, in the form and with the sound speed that
// SWIFT uses. In SI units, and with eta = rho / rho0, mu = eta - 1, nu = 1 / eta - 1, w = 1 + u / (u0 eta²):
//
//   condensed   P = (a + b / w) rho u + A mu + B mu²
//   vapour      P = a rho u + (b rho u / w + A mu exp(-beta nu)) exp(-alpha nu²)
//
// Expanded matter goes from the first to the second as u goes from u_iv to u_cv. It bears no tension.
#pragma once

#include <cmath>

#include "sim/math/number.hpp"

namespace starling::sim::detail {

template <class Real>
struct Response {
  Real pressure;
  Real sound_speed;
};

template <class Real>
struct Tillotson {
  Real rho0, a, b, A, B, u0, u_iv, u_cv, alpha, beta, heat_capacity;
  bool fades_when_thin;  ///< For water and ice, where B mu² would give thin, cold matter a huge pressure.

  [[nodiscard]] STARLING_INLINE Response<Real> at(Real rho, Real u) const {
    const Real eta = rho / rho0;
    const Real inverse_w = u0 * eta * eta / (u + u0 * eta * eta);
    const Real boiled = eta > 1 ? 0 : from_0_to_1((u - u_iv) / (u_cv - u_iv));
    const Branch solid = boiled < 1 ? condensed(rho, u, eta, inverse_w) : Branch{};
    const Branch gas = boiled > 0 ? vapour(rho, u, eta, inverse_w) : Branch{};
    return {maximum((1 - boiled) * solid.pressure + boiled * gas.pressure, Real{0}),
            std::sqrt(maximum((1 - boiled) * solid.speed_squared + boiled * gas.speed_squared, A / rho0))};
  }

 private:
  struct Branch {
    Real pressure;
    Real speed_squared;
  };

  STARLING_INLINE static Real from_0_to_1(Real share) { return minimum(maximum(share, Real{0}), Real{1}); }

  [[nodiscard]] STARLING_INLINE Branch condensed(Real rho, Real u, Real eta, Real inverse_w) const {
    const Real mu = eta - 1;
    const Real fade = fades_when_thin ? from_0_to_1(20 * eta - Real{17.5}) : 1;  // from 0.875 to 0.925
    const Real P = fade * ((a + b * inverse_w) * rho * u + A * mu + B * mu * mu);
    return {P, P / rho * (1 + a + b * inverse_w) + b * inverse_w * (1 - inverse_w) * (2 * u - P / rho) +
                   (A + B * (eta * eta - 1)) / rho};
  }

  [[nodiscard]] STARLING_INLINE Branch vapour(Real rho, Real u, Real eta, Real inverse_w) const {
    const Real mu = eta - 1;
    const Real nu = 1 / eta - 1;
    const Real E = std::exp(-alpha * nu * nu);
    if (E == 0) return {a * rho * u, a * u * (1 + a)};  // The rest would overflow first.
    const Real F = std::exp(-beta * nu);
    const Real P = a * rho * u + (b * rho * u * inverse_w + A * mu * F) * E;
    return {P, P / rho * (1 + a + b * E * inverse_w) +
                   E * (b * inverse_w * ((1 - inverse_w) * (2 * u - P / rho) + 2 * alpha * nu * u / eta) +
                        A * F / rho0 * (1 + mu * (beta + 2 * alpha * nu - eta) / (eta * eta)))};
  }
};

}  // namespace starling::sim::detail
