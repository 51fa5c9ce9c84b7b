// Space in which some axes wrap around.
#pragma once

#include <cmath>
#include <limits>

#include "sim/math/box.hpp"
#include "sim/settings.hpp"

namespace starling::sim::detail {

/// The shortest image of the separation of two wrapped positions. An open axis has a period of zero.
template <class Real>
STARLING_INLINE Vector<Real> nearest_image(const Vector<Real>& apart, const Vector<Real>& period) {
  const auto shorten = [](Real along, Real side) STARLING_INLINE_LAMBDA {
    return 2 * along > side ? along - side : 2 * along < -side ? along + side : along;
  };
  return {shorten(apart.x, period.x), shorten(apart.y, period.y), shorten(apart.z, period.z)};
}

struct PeriodicBox {
  Vector3d period{};  ///< Zero on an open axis.

  static PeriodicBox from(const BoxSettings& box) {
    return {{box.periodic[0] ? box.size.x : 0, box.periodic[1] ? box.size.y : 0,
             box.periodic[2] ? box.size.z : 0}};
  }

  bool operator==(const PeriodicBox&) const = default;

  [[nodiscard]] STARLING_INLINE double longest_period() const {
    return maximum(period.x, maximum(period.y, period.z));
  }
  [[nodiscard]] STARLING_INLINE bool is_open() const { return longest_period() == 0; }
  [[nodiscard]] double volume() const { return period.x * period.y * period.z; }

  /// Infinite in open space.
  [[nodiscard]] double shortest_period() const {
    double shortest = std::numeric_limits<double>::infinity();
    for (const double side : {period.x, period.y, period.z}) {
      if (side > 0) shortest = minimum(shortest, side);
    }
    return shortest;
  }

  [[nodiscard]] STARLING_INLINE Vector3d wrapped(const Vector3d& position) const {
    return {wrap(position.x, period.x), wrap(position.y, period.y), wrap(position.z, period.z)};
  }

  [[nodiscard]] STARLING_INLINE Vector3d nearest(const Vector3d& apart) const {
    return nearest_image(apart, period);
  }

  /// Holds all that lay within `bounds` before it was wrapped.
  [[nodiscard]] STARLING_INLINE Box<double> wrapped(const Box<double>& bounds) const {
    const auto pick = [&](const Vector3d& periodic, const Vector3d& open) STARLING_INLINE_LAMBDA {
      return Vector3d{period.x > 0 ? periodic.x : open.x, period.y > 0 ? periodic.y : open.y,
                      period.z > 0 ? periodic.z : open.z};
    };
    return {pick({}, bounds.low), pick(period, bounds.high)};
  }

 private:
  STARLING_INLINE static double wrap(double x, double side) {
    if (side == 0 || (x >= 0 && x < side)) return x;
    const double rest = std::fmod(x, side);
    const double inside = rest < 0 ? rest + side : rest;
    return inside == side ? 0 : inside;  // a tiny negative number rounds up to the side
  }
};

}  // namespace starling::sim::detail
