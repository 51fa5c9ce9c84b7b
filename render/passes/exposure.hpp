// Automatic exposure: the factor that scales a layer's typical column density to 1.
//
// The factor is a smooth function of the current picture alone, so it cannot flicker, and the same state
// always looks the same. It varies inversely with the column density, so units and particle count drop out.
#pragma once

#include <cmath>

#include "primitives/memory/buffer.hpp"
#include "render/passes/smoothing.hpp"

namespace starling::render {

/// Sums, over pixels, of the column density and of its square root.
struct Metering {
  float column;
  float root;
};

struct Exposure {
  float factor;
  float light;  ///< The sum over the cells that were metered.
};

/// Leaves the result in back-end memory. `strips` needs an entry for each x of `light`.
template <class Executor>
void meter(Executor& executor, const Image<Light>& light, float least_typical, Metering* strips,
           Exposure* exposure) {
  executor.for_each(static_cast<Index>(light.size.width), [=] STARLING_HOST_DEVICE(Index x) {
    Metering sum{0, 0};
    for (int y = 0; y < light.size.height; ++y) {
      const float column = light(static_cast<int>(x), y).sharp;
      sum.column += column;
      sum.root += std::sqrt(column);
    }
    strips[x] = sum;
  });
  executor.for_each(1, [=] STARLING_HOST_DEVICE(Index) {
    Metering sum{0, 0};
    for (int x = 0; x < light.size.width; ++x) {
      sum.column += strips[x].column;
      sum.root += strips[x].root;
    }
    // The typical value of the column density I is (sum I / sum sqrt(I))², which neither the empty sky nor a
    // dense core dominates.
    const float root = sum.root > 0 ? sum.column / sum.root : 0;
    *exposure = {1 / (root * root + least_typical), sum.column};
  });
}

}  // namespace starling::render
