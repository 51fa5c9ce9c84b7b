// Draws the boxes of one level of the tree into a mask.
#pragma once

#include "primitives/core/atomic.hpp"
#include "render/image.hpp"
#include "render/projection.hpp"
#include "sim/particles/particle_view.hpp"
#include "sim/tree/tree_arrays.hpp"

namespace starling::render {

struct Wireframe {
  sim::detail::TreeView tree;
  Projection projection;
  Index level;  ///< The root's children are on level 1.
  Image<std::uint32_t> mask;

  STARLING_INLINE void operator()(Index node) const {
    Index depth = 0;
    for (Index above = node; above != 0 && depth <= level; above = tree.parent[above]) ++depth;
    if (depth != level) return;
    const sim::Box<float> box = tree.box[node];
    const auto corner = [&](unsigned bits) STARLING_INLINE_LAMBDA {
      const sim::Vector3d offset{(bits & 1U) != 0 ? box.high.x : box.low.x,
                                 (bits & 2U) != 0 ? box.high.y : box.low.y,
                                 (bits & 4U) != 0 ? box.high.z : box.low.z};
      return projection.of_image(tree.node[node].centre() + offset);
    };
    for (unsigned from = 0; from < 8; ++from) {
      for (unsigned axis = 1; axis < 8; axis *= 2) {
        if ((from & axis) == 0) draw_line(corner(from), corner(from | axis));
      }
    }
  }

 private:
  STARLING_INLINE void draw_line(const ScreenPoint& from, const ScreenPoint& to) const {
    if (from.magnification == 0 || to.magnification == 0) return;
    const float across = to.x - from.x;
    const float down = to.y - from.y;
    // The part of the line that is in the picture.
    float first = 0;
    float last = 1;
    const auto clip = [&](float start, float run, int side) STARLING_INLINE_LAMBDA {
      const float near_edge = -start / run;
      const float far_edge = (static_cast<float>(side) - start) / run;
      first = sim::maximum(first, sim::minimum(near_edge, far_edge));
      last = sim::minimum(last, sim::maximum(near_edge, far_edge));
    };
    clip(from.x, across, mask.size.width);
    clip(from.y, down, mask.size.height);
    const float pixels = (last - first) * sim::maximum(std::fabs(across), std::fabs(down));
    if (!(pixels >= 0 && pixels <= static_cast<float>(mask.size.width + mask.size.height))) return;
    for (int step = 0; step <= static_cast<int>(pixels); ++step) {
      const float along = first + (last - first) * static_cast<float>(step) / sim::maximum(pixels, 1.0F);
      const float x = from.x + along * across;
      const float y = from.y + along * down;
      if (x >= 0 && y >= 0 && x < static_cast<float>(mask.size.width) &&
          y < static_cast<float>(mask.size.height)) {
        simt::store_relaxed(&mask(static_cast<int>(x), static_cast<int>(y)), 1);
      }
    }
  }
};

}  // namespace starling::render
