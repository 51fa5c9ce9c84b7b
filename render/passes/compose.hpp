// The last pass: tone-maps each layer's light to a colour, and blends the layers into the final pixels.
#pragma once

#include "render/passes/exposure.hpp"
#include "render/passes/gas_layer.hpp"
#include "render/passes/look.hpp"
#include "render/passes/starlight.hpp"
#include "render/passes/surface_layer.hpp"

namespace starling::render {

struct LitLayer {
  Refinement light;
  const Exposure* exposure;  ///< Null where no such matter is drawn.
  Look look;
  float brightness;

  [[nodiscard]] STARLING_INLINE Colour colour(int x, int y) const {
    return look.colour(light(x, y), light.column(x, y), brightness * exposure->factor);
  }

  /// Dust dims the light before the tone curve does its part.
  [[nodiscard]] STARLING_INLINE Colour colour(int x, int y, const Colour& transmission) const {
    const Light seen = light(x, y);
    const auto through = [&](float share) STARLING_INLINE_LAMBDA {
      return look.colour(seen, light.column(x, y), share * brightness * exposure->factor);
    };
    return {through(transmission.x).x, through(transmission.y).y, through(transmission.z).z};
  }
};

struct LitPoints {
  LitLayer dark_matter;
  LitLayer stars;
  LitLayer tinted;
  LitTint tint;
  LitLayer young_stars;
  Dust dust;
  LitSurface surface;
};

namespace detail {

/// The "screen" blend mode, 1 - (1 - below) (1 - above), which never exceeds white.
STARLING_INLINE float screen(float below, float above) {
  return below + (1 - below) * std::clamp(above, 0.0F, 1.0F);
}

STARLING_INLINE Colour screen(const Colour& below, const Colour& above) {
  return {screen(below.x, above.x), screen(below.y, above.y), screen(below.z, above.z)};
}

STARLING_INLINE std::uint8_t to_byte(float level) { return static_cast<std::uint8_t>(255.99F * level); }

}  // namespace detail

/// `wires` is empty if the tree is not drawn.
template <class Executor>
void compose(Executor& executor, const LitPoints& lit, const LitGas& gas, const Image<std::uint32_t>& wires,
             const Image<Pixel>& picture) {
  for_each_cell(executor, picture.size, [=] STARLING_HOST_DEVICE(int x, int y) {
    using detail::screen;
    using detail::to_byte;
    Colour sum{0.008F, 0.010F, 0.020F};  // the night sky
    if (gas.weight.cells != nullptr) sum = maximum(sum, gas.colour(x, y));
    if (lit.surface.covers(x, y))
      sum = minimum(maximum(lit.surface.colour(x, y), Colour{0, 0, 0}), Colour{1, 1, 1});
    if (lit.dark_matter.exposure != nullptr) sum = screen(sum, lit.dark_matter.colour(x, y));
    if (lit.young_stars.exposure != nullptr) {
      const Colour transmission = lit.dust.transmission(x, y);
      sum = screen(screen(sum, lit.stars.colour(x, y, transmission)),
                   lit.young_stars.colour(x, y, transmission));
    } else if (lit.stars.exposure != nullptr) {
      sum = screen(sum, lit.stars.colour(x, y));
    }
    if (lit.tinted.exposure != nullptr) {
      // It covers what is behind, or its colours would not be those of the bar.
      const float cover = lit.tinted.colour(x, y).x;
      sum = (1 - cover) * sum +
            cover * minimum(maximum(lit.tint.colour(x, y), Colour{0, 0, 0}), Colour{1, 1, 1});
    }
    if (wires.cells != nullptr && wires(x, y) != 0) sum = 0.55F * sum + Colour{0.05F, 0.4F, 0.33F};
    picture(x, y) = {to_byte(sum.x), to_byte(sum.y), to_byte(sum.z), 255};
  });
}

}  // namespace starling::render
