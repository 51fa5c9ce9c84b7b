// A camera that orbits a target, in the user's units. With both angles zero it looks down the z
// axis, with x to the right and y up.
#pragma once

#include <span>

#include "render/image.hpp"
#include "render/projection.hpp"
#include "sim/scene/picture_settings.hpp"

namespace starling::render {

struct Camera {
  /// The height of the picture at the target, over the distance to it: a field of view of 33 degrees.
  static constexpr double field_height = 0.6;

  sim::Vector3d target{};
  double distance = 1;
  double azimuth = 0;  ///< About the z axis, in radians.
  double tilt = 0;     ///< Away from the z axis, from 0 to pi.
  bool has_perspective = true;
  bool centres_box = false;  ///< Whether a periodic box wraps around the target, and not its own middle.

  bool operator==(const Camera&) const = default;

  // For dragging with the mouse. The arguments are how far it moved, in units of the picture's height.
  void orbit(double right, double down);
  void pan(double right, double down);

  /// Makes things at the target `factor` times as large.
  void zoom(double factor);

  /// Keeps the angles and frames the bulk of the points, ignoring the outermost few percent.
  void fit(std::span<const sim::Vector3d> points, Size size);

  /// Of the view, at the target.
  [[nodiscard]] double height() const { return field_height * distance; }
  /// The side of a pixel at the target.
  [[nodiscard]] double pixel_length(Size size) const { return height() / size.height; }

  /// The point in the target's plane at this offset from the picture's centre, in units of its height.
  [[nodiscard]] sim::Vector3d point_at(double right, double down) const;

  /// For positions that give the user's units when multiplied by `length_unit`.
  [[nodiscard]] Projection projection(Size size, double length_unit,
                                      const sim::detail::PeriodicBox& box = {}) const;
};

Camera opening_camera(std::span<const sim::Vector3d> points, Size size,
                      const sim::PictureSettings& settings = {});

}  // namespace starling::render
