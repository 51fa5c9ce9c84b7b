// What the ages of stars and the dust among them do to their light.
#pragma once

#include "render/passes/gas_layer.hpp"

namespace starling::render {

/// A star's blue light, in units of an old star's whole. A population fades about as its age to the power
/// -0.8 (Tinsley 1980, Fundam. Cosmic Phys. 5, 287), once its first stars have died.
struct YoungLight {
  const double* formation_time;
  double now;
  double myr_per_time;

  STARLING_INLINE float operator()(Index i) const {
    if (formation_time[i] == 0) return 0;
    const auto myr = static_cast<float>((now - formation_time[i]) * myr_per_time);
    constexpr float first_deaths = 10;  // Myr
    constexpr float old = 2000;
    return sim::maximum(std::pow(sim::maximum(myr, first_deaths) / old, -0.8F) - 1, 0.0F);
  }
};

struct Dust {
  /// At solar metallicity, 22 solar masses of gas in a square parsec have a visual depth of 1 (Bohlin, Savage
  /// & Drake 1978, ApJ 224, 132). This is that depth for 1 g/cm² of metals.
  static constexpr double opacity =
      sim::cgs::parsec * sim::cgs::parsec / (22 * sim::cgs::solar_mass * sim::solar_metallicity);

  Image<float> metals;  ///< Their column. Empty for no dust.
  float depth_per_column;

  /// The share of the red, green and blue light that leaves, of stars that are evenly mixed with the dust.
  [[nodiscard]] STARLING_INLINE Colour transmission(int x, int y) const {
    if (metals.cells == nullptr) return {1, 1, 1};
    const auto through = [](float depth)
                             STARLING_INLINE_LAMBDA { return depth > 0 ? -std::expm1(-depth) / depth : 1; };
    const float visual = depth_per_column * metals(x, y);
    // The extinction in R, V and B (Rieke & Lebofsky 1985, ApJ 288, 618).
    return {through(0.75F * visual), through(visual), through(1.32F * visual)};
  }
};

}  // namespace starling::render
