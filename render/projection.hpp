// A camera as kernels see it: from the back end's coordinates to pixels.
#pragma once

#include "sim/math/vector.hpp"

namespace starling::render {

struct ScreenPoint {
  float x, y;           ///< In pixels from the top left corner.
  float magnification;  ///< Pixels per back-end length at this depth. Zero behind the camera.
  float height = 0;     ///< Above the plane through the target, in pixels.
};

struct Projection {
  sim::Vector3d target;
  double inverse_distance;
  sim::Vector3f right, up, backward;
  float focal_length;  ///< In pixels.
  float centre_x, centre_y;
  bool has_perspective;

  STARLING_INLINE ScreenPoint operator()(const sim::Vector3d& position) const {
    // Taken from the target and scaled in double, the offset suits a float whatever the units and origin.
    const auto offset = sim::vector_cast<float>(inverse_distance * (position - target));
    const float height = dot(offset, backward);
    const float depth = has_perspective ? 1 - height : 1;
    constexpr float nearest_depth = 0.02F;
    if (!(depth > nearest_depth)) return {0, 0, 0};
    const float scale = focal_length / depth;
    return {centre_x + scale * dot(offset, right), centre_y - scale * dot(offset, up),
            scale * static_cast<float>(inverse_distance), scale * height};
  }
};

}  // namespace starling::render
