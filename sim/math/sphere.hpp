// The volumes of spheres and shells.
#pragma once

#include <cmath>
#include <numbers>

namespace starling::sim::detail {

inline constexpr double unit_sphere_volume = 4 * std::numbers::pi / 3;

inline double shell_volume(double inner, double outer) {
  return unit_sphere_volume * (std::pow(outer, 3) - std::pow(inner, 3));
}

inline double sphere_radius(double mass, double density) {
  return std::cbrt(mass / (unit_sphere_volume * density));
}

}  // namespace starling::sim::detail
