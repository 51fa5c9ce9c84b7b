// Colour maps whose perceived lightness rises evenly from black to white.
#pragma once

#include <array>
#include <optional>

#include "primitives/memory/buffer.hpp"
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

/// A palette in a back end's memory.
class UploadedPalette {
 public:
  explicit UploadedPalette(primitives::Memory& memory) : memory_(memory), palette_(memory, 1) {}

  const Palette* of(sim::ColourMap map) {
    if (map_ != map) {
      const Palette palette = Palette::of(map);
      memory_.upload(palette_.data(), &palette, sizeof(palette));
      map_ = map;
    }
    return palette_.data();
  }

 private:
  primitives::Memory& memory_;
  primitives::Buffer<Palette> palette_;
  std::optional<sim::ColourMap> map_;
};

/// Points keep above this place on a map, since a black one could not be seen.
inline constexpr float darkest_point = 0.35F;

/// In radians. Steps of the golden angle keep any number of labels apart, and the first two are blue and
/// orange.
STARLING_INLINE float hue_of_label(int label) { return 3.0F + 2.39996F * static_cast<float>(label); }

/// From a point in the unit circle of hues. It is linear, so that a mean of hues is a mean of colours.
STARLING_INLINE Colour colour_of_hue(float cosine, float sine) {
  return {0.62F + 0.38F * cosine, 0.62F - 0.19F * cosine - 0.25F * sine,
          0.62F - 0.31F * cosine + 0.22F * sine};
}

}  // namespace starling::render
