// Turns about the axes, in radians, anticlockwise as seen from the axis's positive end.
#pragma once

#include <cmath>
#include <numbers>

#include "sim/math/vector.hpp"

namespace starling::sim {

inline constexpr double degree = std::numbers::pi / 180;

inline Vector3d turned_about_x(const Vector3d& a, double angle) {
  return {a.x, (a.y * std::cos(angle)) - (a.z * std::sin(angle)),
          (a.y * std::sin(angle)) + (a.z * std::cos(angle))};
}

inline Vector3d turned_about_y(const Vector3d& a, double angle) {
  return {(a.z * std::sin(angle)) + (a.x * std::cos(angle)), a.y,
          (a.z * std::cos(angle)) - (a.x * std::sin(angle))};
}

inline Vector3d turned_about_z(const Vector3d& a, double angle) {
  return {(a.x * std::cos(angle)) - (a.y * std::sin(angle)),
          (a.x * std::sin(angle)) + (a.y * std::cos(angle)), a.z};
}

/// About x, then y, then z.
inline Vector3d turned_by_degrees(const Vector3d& a, const Vector3d& degrees) {
  return turned_about_z(turned_about_y(turned_about_x(a, degrees.x * degree), degrees.y * degree),
                        degrees.z * degree);
}

}  // namespace starling::sim
