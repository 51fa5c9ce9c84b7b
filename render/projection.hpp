// A camera as kernels see it: from the back end's coordinates to pixels.
#pragma once

#include <cmath>

#include "sim/particles/periodic_box.hpp"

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
  sim::detail::PeriodicBox box = {};  ///< Open, unless a periodic box is shown with the target in its middle.

  STARLING_INLINE ScreenPoint operator()(const sim::Vector3d& position) const {
    return of_image(image_of(position));
  }

  /// The one of its periodic images that is shown.
  [[nodiscard]] STARLING_INLINE sim::Vector3d image_of(const sim::Vector3d& position) const {
    if (box.is_open()) return position;
    const auto nearest = [](double offset, double period) STARLING_INLINE_LAMBDA {
      return period > 0 ? offset - period * std::rint(offset / period) : offset;
    };
    const sim::Vector3d offset = position - target;
    return target + sim::Vector3d{nearest(offset.x, box.period.x), nearest(offset.y, box.period.y),
                                  nearest(offset.z, box.period.z)};
  }

  [[nodiscard]] STARLING_INLINE ScreenPoint of_image(const sim::Vector3d& position) const {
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
