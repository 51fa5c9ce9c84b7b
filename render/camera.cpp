#include "render/camera.hpp"

#include <algorithm>
#include <cmath>
#include <glm/gtc/quaternion.hpp>
#include <numbers>
#include <vector>

namespace starling::render {
namespace {

using sim::Vector3d;

struct Axes {
  Vector3d right, up, backward;
};

Axes axes_of(const Camera& camera) {
  const glm::dmat3 turn = glm::mat3_cast(glm::angleAxis(camera.azimuth, glm::dvec3(0, 0, 1)) *
                                         glm::angleAxis(camera.tilt, glm::dvec3(1, 0, 0)));
  const auto column = [&](int index) { return Vector3d{turn[index].x, turn[index].y, turn[index].z}; };
  return {column(0), column(1), column(2)};
}

/// The 95th percentile of `measure` over the points.
template <class Measure>
double bulk_limit(std::span<const Vector3d> points, Measure measure) {
  std::vector<double> values(points.size());
  std::ranges::transform(points, values.begin(), measure);
  const auto limit = values.end() - 1 - std::ssize(values) / 20;
  std::ranges::nth_element(values, limit);
  return *limit;
}

/// Halfway between the 5th and 95th percentiles. A median would jump between two equal galaxies.
double middle_along(std::span<const Vector3d> points, double Vector3d::* axis) {
  return 0.5 * (bulk_limit(points, [&](const Vector3d& point) { return point.*axis; }) -
                bulk_limit(points, [&](const Vector3d& point) { return -(point.*axis); }));
}

}  // namespace

void Camera::orbit(double right, double down) {
  using std::numbers::pi;
  azimuth = std::remainder(azimuth - pi * right, 2 * pi);
  tilt = std::clamp(tilt - pi * down, 0.0, pi);
}

Vector3d Camera::point_at(double right, double down) const {
  const Axes axes = axes_of(*this);
  return target + height() * (right * axes.right - down * axes.up);
}

void Camera::pan(double right, double down) { target = point_at(-right, -down); }

void Camera::zoom(double factor) {
  if (std::isnormal(distance / factor)) distance /= factor;
}

void Camera::fit(std::span<const Vector3d> points, Size size) {
  if (points.empty()) return;
  target = {middle_along(points, &Vector3d::x), middle_along(points, &Vector3d::y),
            middle_along(points, &Vector3d::z)};

  const Axes axes = axes_of(*this);
  const double aspect = static_cast<double>(size.width) / size.height;
  constexpr double filled_share = 0.72;
  const double needed = bulk_limit(points, [&](const Vector3d& point) {
    const Vector3d offset = point - target;
    const double reach = std::max(std::abs(dot(offset, axes.right)) / aspect, std::abs(dot(offset, axes.up)));
    return reach / (0.5 * field_height * filled_share) +
           (has_perspective ? std::abs(dot(offset, axes.backward)) : 0);
  });
  if (needed > 0) distance = needed;  // a single point has no size to fit
}

Projection Camera::projection(Size size, double length_unit, const sim::detail::PeriodicBox& box) const {
  const Axes axes = axes_of(*this);
  return {.target = (1 / length_unit) * target,
          .inverse_distance = length_unit / distance,
          .right = sim::vector_cast<float>(axes.right),
          .up = sim::vector_cast<float>(axes.up),
          .backward = sim::vector_cast<float>(axes.backward),
          .focal_length = static_cast<float>(size.height / field_height),
          .centre_x = 0.5F * static_cast<float>(size.width),
          .centre_y = 0.5F * static_cast<float>(size.height),
          .has_perspective = has_perspective,
          .box = centres_box ? box : sim::detail::PeriodicBox{}};
}

Camera opening_camera(std::span<const Vector3d> points, Size size, const sim::PictureSettings& settings) {
  Camera camera{.azimuth = glm::radians(settings.azimuth),
                .tilt = glm::radians(settings.tilt),
                .has_perspective = settings.perspective};
  camera.fit(points, size);
  camera.zoom(settings.zoom);
  return camera;
}

}  // namespace starling::render
