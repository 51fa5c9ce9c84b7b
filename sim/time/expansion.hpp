// How an expanding universe's scale factor a grows, in the time that the solver uses for it.
//
// That is the supercomoving time, d tau = dt / a² (Martel & Shapiro 1998, MNRAS 297, 467). With comoving
// positions, and p = a² dx/dt for the velocity, the equations of motion are those of static space, but that G
// is multiplied by a. Gas keeps u' = a^(3 gamma - 3) u, which expansion leaves constant, and pushes with a²
// u.
#pragma once

#include <cmath>
#include <numbers>

#include "sim/settings.hpp"
#include "sim/units/constants.hpp"

namespace starling::sim::detail {

/// What the equations need to know of one moment. The defaults are those of static space.
struct Epoch {
  double a = 1;
  float rate = 0;  ///< d ln a / d tau
  float heat = 1;  ///< a² u / u'

  /// u / u'
  [[nodiscard]] STARLING_INLINE double physical_energy() const { return heat / (a * a); }
  [[nodiscard]] STARLING_INLINE float physical_density(float comoving) const {
    return comoving / static_cast<float>(a * a * a);
  }
};

/// In ln a, where `time.max_step` gives none.
inline constexpr double usual_longest_expansion = 0.025;

struct Expansion {
  CosmologySettings cosmology;
  double gamma = 5.0 / 3;
  double time_unit = 1;  ///< The solver's `time` is a over this.
  double longest_step = usual_longest_expansion;

  [[nodiscard]] STARLING_INLINE bool is_on() const { return cosmology.omega_matter > 0; }

  /// The dark energy's part of (H / H0)², for w = w0 + wa (1 - a).
  [[nodiscard]] STARLING_INLINE double dark_energy(double a) const {
    const CosmologySettings& c = cosmology;
    if (c.w0 == -1 && c.wa == 0) return c.omega_lambda;
    return c.omega_lambda * std::exp(-3 * ((1 + c.w0 + c.wa) * std::log(a) + c.wa * (1 - a)));
  }

  [[nodiscard]] STARLING_INLINE double curvature() const {
    return 1 - cosmology.omega_matter - cosmology.omega_radiation - cosmology.omega_lambda;
  }

  /// H / H0
  [[nodiscard]] STARLING_INLINE double relative_rate(double a) const {
    return std::sqrt(((cosmology.omega_radiation / a + cosmology.omega_matter) / a + curvature()) / (a * a) +
                     dark_energy(a));
  }

  /// d ln a / d tau
  [[nodiscard]] STARLING_INLINE double rate(double a) const {
    return a * a * cosmology.hubble * relative_rate(a);
  }

  /// The supercomoving time in which ln a grows by `growth`, by Gauss's rule of three points. Its error is
  /// 1e-12 up to 0.1.
  [[nodiscard]] STARLING_INLINE double duration(double a, double growth) const {
    constexpr double offset = 0.3872983346207417;  // half the root of 3/5
    const auto slowness = [&](double share)
                              STARLING_INLINE_LAMBDA { return 1 / rate(a * std::exp(share * growth)); };
    return growth / 18 * (5 * slowness(0.5 - offset) + 8 * slowness(0.5) + 5 * slowness(0.5 + offset));
  }

  /// Its inverse, by Newton's method.
  [[nodiscard]] STARLING_INLINE double scale_factor_after(double a, double tau) const {
    double growth = tau * rate(a);
    for (int round = 0; round < 3; ++round)
      growth += (tau - duration(a, growth)) * rate(a * std::exp(growth));
    return a * std::exp(growth);
  }

  [[nodiscard]] STARLING_INLINE Epoch epoch_at(double time) const {
    const double a = time * time_unit;
    return {a, static_cast<float>(rate(a)), static_cast<float>(std::pow(a, 5 - 3 * gamma))};
  }
};

/// 100 km/s/Mpc, per second.
inline constexpr double hubble_over_h = 10 / cgs::parsec;

/// For the virial masses of haloes in static space.
inline double nominal_hubble(const Units& units) { return 0.7 * hubble_over_h * units.time(); }

/// Within it the mean density is 200 times the critical one.
inline double virial_radius(double m200, double G, double hubble) {
  return std::cbrt(G * m200 / (100 * hubble * hubble));
}

/// Comoving.
inline double mean_matter_density(const CosmologySettings& cosmology, double constant) {
  return 3 * cosmology.omega_matter * cosmology.hubble * cosmology.hubble / (8 * std::numbers::pi * constant);
}

inline Expansion expansion_of(const Settings& settings, double time_unit = 1) {
  return {settings.cosmology, settings.gas.gamma, time_unit,
          settings.time.max_step > 0 ? settings.time.max_step : usual_longest_expansion};
}

}  // namespace starling::sim::detail
