// One material's equation of state, of whichever kind, in SI units. Planets are built with it in double
// precision, and run with it in single.
#pragma once

#include <cstdint>

#include "sim/materials/table.hpp"

namespace starling::sim::detail {

/// Where `excess(density)` rises through zero, next to the guess and within the bounds. A hot solid's
/// pressure rises again as it thins, so the search must start from the right side.
template <class Real, class Excess>
STARLING_INLINE Real rising_root(const Excess& excess, Real guess, Real least, Real most) {
  constexpr auto stride = static_cast<Real>(1.1);
  constexpr int halvings = sizeof(Real) == sizeof(float) ? 14 : 36;
  Real high = guess;
  while (high < most && excess(high) <= 0) high *= stride;
  while (high > stride * least && excess(high / stride) > 0) high /= stride;
  Real low = high / stride;
  for (int halving = 0; halving < halvings; ++halving) {
    const Real middle = (low + high) / 2;
    (excess(middle) > 0 ? high : low) = middle;
  }
  return (low + high) / 2;
}

/// A Tillotson material's energy at zero temperature, at even steps of ln(rho / rho0).
struct ColdCurve {
  static constexpr Index size = 1024;
  static constexpr Index steps_per_fold = 256;
};

template <class Real>
struct Substance {
  enum class Kind : std::uint8_t { ideal_gas, tillotson, table };

  std::uint16_t id;
  Kind kind;
  Real gamma;  ///< This and the next are the ideal gas's.
  Real kelvin_per_energy;
  Tillotson<Real> tillotson;
  const float* cold_curve;
  TableView<Real> table;

  /// A kick may leave the energy below zero.
  [[nodiscard]] STARLING_INLINE Response<Real> at(Real rho, Real energy) const {
    const Real u = maximum(energy, Real{0});
    if (kind == Kind::tillotson) return tillotson.at(rho, u);
    if (kind == Kind::table) return table.at(rho, u);
    return {(gamma - 1) * rho * u, std::sqrt(gamma * (gamma - 1) * u)};
  }

  [[nodiscard]] STARLING_INLINE Real temperature(Real rho, Real u) const {
    if (kind == Kind::table) return table.temperature(rho, u);
    return maximum(
        kind == Kind::tillotson ? (u - cold_energy(rho)) / tillotson.heat_capacity : kelvin_per_energy * u,
        Real{0});
  }

  [[nodiscard]] STARLING_INLINE Real energy(Real rho, Real kelvin) const {
    if (kind == Kind::table) return table.energy(rho, kelvin);
    return kind == Kind::tillotson ? cold_energy(rho) + tillotson.heat_capacity * kelvin
                                   : kelvin / kelvin_per_energy;
  }

  [[nodiscard]] STARLING_INLINE Real density(Real pressure, Real kelvin, Real guess, Real least,
                                             Real most) const {
    return rising_root(
        [&](Real rho) STARLING_INLINE_LAMBDA { return at(rho, energy(rho, kelvin)).pressure - pressure; },
        guess, least, most);
  }

  [[nodiscard]] STARLING_INLINE Real cold_energy(Real rho) const {
    if (!(rho > tillotson.rho0)) return 0;
    const Real place = ColdCurve::steps_per_fold * std::log(rho / tillotson.rho0);
    const auto below = static_cast<Index>(minimum(place, Real{ColdCurve::size - 2}));
    return cold_curve[below] +
           (place - static_cast<Real>(below)) * (cold_curve[below + 1] - cold_curve[below]);
  }
};

}  // namespace starling::sim::detail
