// How stars and dark matter look: their smoothing, glow and colours.
#pragma once

#include <array>

#include "render/colour_map.hpp"
#include "render/layer.hpp"
#include "render/smoothing.hpp"

namespace starling::render {

/// Adds its tint as the exposed light rises through its knee.
struct Band {
  float knee;
  Colour tint;
};

struct Look {
  float crowd;    ///< Detail shows in cells that hold about this many particles. Zero smooths nothing.
  float sparkle;  ///< The share of the light that stays in the particles' own pixels.
  float glow;     ///< The share that is scattered widely.
  /// With evenly spaced knees, the sum is logarithmic between them and rolls off softly beyond.
  std::array<Band, 4> bands;

  [[nodiscard]] STARLING_INLINE Colour colour(Light light, float column, float exposure) const {
    const float exposed =
        exposure * ((1 - sparkle - glow) * light.sharp + sparkle * column + glow * light.glow);
    Colour sum{0, 0, 0};
    for (const Band& band : bands) sum += exposed / (exposed + band.knee) * band.tint;
    return sum;
  }
};

/// Dark matter is a faint backdrop to stars and gas, but shines like stars when it is alone.
Look look_of(Layer layer, bool only_dark_matter);

}  // namespace starling::render
