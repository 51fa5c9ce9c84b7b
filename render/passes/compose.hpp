// The last pass: tone-maps each layer's light to a colour, and blends the layers into the final pixels.
#pragma once

#include "render/passes/gas_layer.hpp"
#include "render/passes/look.hpp"

namespace starling::render {

struct LitLayer {
  Refinement light;
  const float* exposure;  ///< Null where no such matter is drawn.
  Look look;
  float brightness;
};

namespace detail {

/// The "screen" blend mode, 1 - (1 - below) (1 - above), which never exceeds white.
STARLING_INLINE float screen(float below, float above) {
  return below + (1 - below) * std::clamp(above, 0.0F, 1.0F);
}

STARLING_INLINE std::uint8_t to_byte(float level) { return static_cast<std::uint8_t>(255.99F * level); }

}  // namespace detail

/// `wires` is empty if the tree is not drawn.
template <class Executor>
void compose(Executor& executor, const PerLayer<LitLayer>& lit, const LitGas& gas,
             const Image<std::uint32_t>& wires, const Image<Pixel>& picture) {
  for_each_cell(executor, picture.size, [=] STARLING_HOST_DEVICE(int x, int y) {
    using detail::screen;
    using detail::to_byte;
    Colour sum{0.008F, 0.010F, 0.020F};  // the night sky
    if (gas.weight.cells != nullptr) sum = maximum(sum, gas.colour(x, y));
    STARLING_UNROLL
    for (const LitLayer& layer : lit) {
      if (layer.exposure == nullptr) continue;
      const Colour own =
          layer.look.colour(layer.light(x, y), layer.light.column(x, y), layer.brightness * *layer.exposure);
      sum = {screen(sum.x, own.x), screen(sum.y, own.y), screen(sum.z, own.z)};
    }
    if (wires.cells != nullptr && wires(x, y) != 0) sum = 0.55F * sum + Colour{0.05F, 0.4F, 0.33F};
    picture(x, y) = {to_byte(sum.x), to_byte(sum.y), to_byte(sum.z), 255};
  });
}

}  // namespace starling::render
