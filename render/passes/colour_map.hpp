// Colour maps whose perceived lightness rises evenly from black to white.
#pragma once

#include <array>

#include "sim/math/vector.hpp"
#include "sim/scene/picture_settings.hpp"

namespace starling::render {

/// Red, green and blue from 0 to 1, as the display takes them.
using Colour = sim::Vector3f;

struct Palette {
  static constexpr int steps = 64;
  std::array<Colour, steps + 1> colours;

  static Palette of(sim::ColourMap map);

  /// The colour at `level`, which is clamped to the range 0 to 1. A NaN gives black.
  STARLING_INLINE Colour operator()(float level) const {
    const float place = steps * (level > 0 ? sim::minimum(level, 0.99999F) : 0);
    const int below = static_cast<int>(place);
    return colours[below] + (place - static_cast<float>(below)) * (colours[below + 1] - colours[below]);
  }
};

}  // namespace starling::render
