// What a periodic box does to kernels that reach through its faces: they come in again at the opposite face,
// and nothing shows outside.
//
// Along each axis one of three things is done. Seen straight down the axis, the parts of a kernel add up to
// the whole, so nothing is needed. Seen edge on, or in a slice, the images are drawn whole and the picture is
// cropped to the pixel. Otherwise each line of sight through an image counts for the part that is inside the
// box.
#pragma once

#include <array>
#include <cmath>

#include "render/image.hpp"
#include "render/projection.hpp"

namespace starling::render {

class BoxFaces {
 public:
  BoxFaces(const Projection& projection, const sim::detail::PeriodicBox& box, bool is_slice) {
    const sim::Vector3d middle = projection.box.is_open() ? 0.5 * box.period : projection.target;
    const double pixels_per_length = projection.focal_length * projection.inverse_distance;
    for (int axis = 0; axis < 3; ++axis) {
      const auto part = [&](const auto& vector) { return std::array{vector.x, vector.y, vector.z}[axis]; };
      const float backward = part(projection.backward);
      const bool is_parallel = !projection.has_perspective;
      if (part(box.period) == 0 || (is_parallel && !is_slice && std::abs(backward) > 1 - 1e-6F)) continue;
      axes_[axis] = {.period = part(box.period),
                     .low = part(middle) - (part(box.period) / 2),
                     .right = part(projection.right),
                     .down = -part(projection.up),
                     .backward = std::copysign(std::max(std::abs(backward), 1e-6F), backward),
                     .target = static_cast<float>(pixels_per_length * part(projection.target - middle)),
                     .half_side = static_cast<float>(pixels_per_length * part(box.period) / 2),
                     .is_cropped = is_slice || (is_parallel && std::abs(backward) < 1e-4F)};
    }
  }

  /// The box as one image of a kernel has it, in units of the kernel's radius.
  struct Around {
    const BoxFaces* faces;
    std::array<float, 3> low;
    std::array<float, 3> high;
    bool is_cut;

    /// The share of the kernel's column at this offset that lies inside. `rest` is one minus the offset's
    /// square.
    STARLING_INLINE float operator()(float right, float down, float rest) const {
      if (!is_cut) return 1;
      const float half_chord = std::sqrt(rest) + 1e-6F;
      float from = -half_chord;
      float to = half_chord;
      STARLING_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        const Axis& own = faces->axes_[axis];
        if (!own.is_cut()) continue;
        const float start = right * own.right + down * own.down;
        const float first = (low[axis] - start) / own.backward;
        const float second = (high[axis] - start) / own.backward;
        from = sim::maximum(from, sim::minimum(first, second));
        to = sim::minimum(to, sim::maximum(first, second));
      }
      return to > from ? column_up_to(to / half_chord) - column_up_to(from / half_chord) : 0;
    }
  };

  /// Calls visit(position, around) for each image whose kernel reaches into the box.
  template <class Visit>
  STARLING_INLINE void for_each_image(const sim::Vector3d& position, float radius, const Visit& visit) const {
    const auto [first_x, last_x] = axes_[0].images(position.x, radius);
    const auto [first_y, last_y] = axes_[1].images(position.y, radius);
    const auto [first_z, last_z] = axes_[2].images(position.z, radius);
    for (int x = first_x; x <= last_x; ++x) {
      for (int y = first_y; y <= last_y; ++y) {
        for (int z = first_z; z <= last_z; ++z) {
          const std::array image{position.x + x * axes_[0].period, position.y + y * axes_[1].period,
                                 position.z + z * axes_[2].period};
          Around around{this, {}, {}, false};
          STARLING_UNROLL
          for (int axis = 0; axis < 3; ++axis) {
            around.low[axis] = static_cast<float>(axes_[axis].low - image[axis]) / radius;
            around.high[axis] = around.low[axis] + static_cast<float>(axes_[axis].period) / radius;
            around.is_cut |= axes_[axis].is_cut() && (around.low[axis] > -1 || around.high[axis] < 1);
          }
          visit(sim::Vector3d{image[0], image[1], image[2]}, around);
        }
      }
    }
  }

  /// The share of a pixel that the crop leaves, at this offset from the picture's centre.
  [[nodiscard]] STARLING_INLINE float kept(float right, float down) const {
    float share = 1;
    for (const Axis& axis : axes_) {
      if (!axis.is_cropped) continue;
      const float offset = axis.target + right * axis.right + down * axis.down;
      const float across_pixel = std::fabs(axis.right) + std::fabs(axis.down) + 1e-6F;
      share *= std::clamp((axis.half_side - std::fabs(offset)) / across_pixel + 0.5F, 0.0F, 1.0F);
    }
    return share;
  }

 private:
  struct Axis {
    double period = 0;  ///< Zero where no images are needed.
    double low = 0;
    float right = 0, down = 0, backward = 0;  ///< This component of the camera's axes.
    float target = 0, half_side = 0;          ///< In pixels, from the middle of the box.
    bool is_cropped = false;

    [[nodiscard]] STARLING_INLINE bool is_cut() const { return period > 0 && !is_cropped; }

    struct Images {
      int first, last;
    };

    [[nodiscard]] STARLING_INLINE Images images(double place, float radius) const {
      constexpr float farthest = 8;
      if (period == 0) return {0, 0};
      const float inside = static_cast<float>(place - low) / static_cast<float>(period);
      const float reach = sim::minimum(radius / static_cast<float>(period), farthest);
      if (!(std::fabs(inside) < farthest)) return {0, 0};
      return {static_cast<int>(std::ceil(-inside - reach)), static_cast<int>(std::floor(1 - inside + reach))};
    }
  };

  /// The integral of (1 - t^2)^4, which is the kernel along a chord, from 0. Over the whole chord it is 1.
  STARLING_INLINE static float column_up_to(float t) {
    const float square = t * t;
    return 315.0F / 256 * t *
           (1 + square * (-4.0F / 3 + square * (6.0F / 5 + square * (-4.0F / 7 + square / 9))));
  }

  std::array<Axis, 3> axes_{};
};

template <class Executor>
void crop(Executor& executor, const BoxFaces& faces, const Image<float>& image) {
  for_each_cell(executor, image.size, [=] STARLING_HOST_DEVICE(int x, int y) {
    image(x, y) *= faces.kept(static_cast<float>(2 * x + 1 - image.size.width) / 2,
                              static_cast<float>(2 * y + 1 - image.size.height) / 2);
  });
}

}  // namespace starling::render
