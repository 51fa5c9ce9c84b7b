// Adaptive smoothing of a layer's column density. The result, its light, is smooth where particles are sparse
// and sharp where they crowd, with a glow (bloom) around what is bright. The cost depends on the picture's
// size alone.
//
// Each level of an image pyramid refines the estimate of the coarser level above it. Where that estimate
// expects n particles in a cell, the cell's own value gets the weight n / (n + k). This is the posterior mean
// of a Poisson rate under a gamma prior of shape k.
#pragma once

#include "render/pyramid.hpp"

namespace starling::render {

/// Both in particles per pixel.
struct Light {
  float sharp;
  float glow;

  STARLING_INLINE friend Light operator+(Light a, Light b) { return {a.sharp + b.sharp, a.glow + b.glow}; }
  STARLING_INLINE friend Light operator*(float factor, Light a) {
    return {factor * a.sharp, factor * a.glow};
  }
};

/// One step down the pyramid.
struct Refinement {
  Image<Light> above;  ///< Empty at the top.
  Image<float> column;
  float even_odds;  ///< k / cell area: the column density at which both levels have equal weight.

  STARLING_INLINE Light operator()(int x, int y) const {
    const float own = column(x, y);
    if (above.cells == nullptr) return {own, own};
    const Light coarse = doubled(above, x, y);
    const float trust = even_odds > 0 ? coarse.sharp / (coarse.sharp + even_odds) : 1;
    constexpr float glow_share = 0.2F;  // of each level, so that the glow falls off as a power of distance
    return {coarse.sharp + trust * (own - coarse.sharp), coarse.glow + glow_share * (own - coarse.glow)};
  }
};

/// Fills the upper levels of `column` from level 0, and `light` from the top down to level 1. Returns the
/// last step, which is left for the caller to fuse with its own pass over the pixels. `crowd` is k.
template <class Executor>
Refinement smooth(Executor& executor, const Pyramid<float>& column, float crowd,
                  const Pyramid<Light>& light) {
  const int top = light.top();
  halve_up_to(executor, column, top);
  for (int level = top; level >= 1; --level) {
    const Refinement refined{level < top ? light[level + 1] : Image<Light>{}, column[level],
                             crowd / cell_area(level)};
    const Image<Light> result = light[level];
    for_each_cell(executor, result.size,
                  [=] STARLING_HOST_DEVICE(int x, int y) { result(x, y) = refined(x, y); });
  }
  return {light[1], column[0], crowd};
}

}  // namespace starling::render
