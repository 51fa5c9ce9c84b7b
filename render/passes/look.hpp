// How stars and dark matter look: their smoothing, glow and colours.
#pragma once

#include <array>

#include "render/layer.hpp"
#include "render/passes/colour_map.hpp"
#include "render/passes/smoothing.hpp"

namespace starling::render {

/// One term of the tone curve: the exposed light L adds tint L / (L + knee) to the colour.
struct Band {
  float knee;
  Colour tint;
};

struct Look {
  float crowd;    ///< Detail shows in cells that hold about this many particles. Zero smooths nothing.
  float sparkle;  ///< The share of the light that stays in the particles' own pixels.
  float glow;     ///< The share that is scattered widely.
  /// With knees in equal ratios, the bands' sum is about logarithmic in L between them, and saturates beyond.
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

/// For stars that have ages.
Look look_of_old_stars();
Look look_of_young_stars();

/// White, for points that take their colour from a quantity.
Look look_of_tinted();

}  // namespace starling::render
