// Automatic exposure: the factor that brings a layer's typical column to 1.
//
// It is a smooth function of the picture at hand, with no memory and no threshold, so it cannot flicker and a
// state always looks the same. It scales with the column, so units and particle count drop out.
#pragma once

#include <cmath>

#include "primitives/memory/buffer.hpp"
#include "render/smoothing.hpp"

namespace starling::render {

/// Sums of a column and its square root.
struct Metering {
  float column;
  float root;
};

/// Leaves the factor in `exposure`, in back-end memory. `strips` needs an entry for each x of `light`.
template <class Executor>
void meter(Executor& executor, const Image<Light>& light, float least_typical, Metering* strips,
           float* exposure) {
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
    // Weighted by the square root, the mean is ruled neither by the empty sky nor by a dense core.
    const float root = sum.root > 0 ? sum.column / sum.root : 0;
    *exposure = 1 / (root * root + least_typical);
  });
}

}  // namespace starling::render
