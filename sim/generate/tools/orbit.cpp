#include "sim/generate/tools/orbit.hpp"

#include <algorithm>

#include "sim/math/rotation.hpp"

namespace starling::sim {
namespace {

/// From the conservation of energy and angular momentum between the two turning points.
double speed_squared_at_pericentre(const Orbit& orbit, const std::function<double(double)>& depth) {
  const double inner = orbit.pericentre;
  if (orbit.eccentricity >= 1) {
    return (1 + orbit.eccentricity) * depth(inner);
  }
  if (constexpr double nudge = 1e-5;
      orbit.eccentricity < nudge) {  // The turning points are too close to subtract.
    const double middle = inner * (1 + orbit.eccentricity);
    const double circular = (depth(middle * (1 - nudge)) - depth(middle * (1 + nudge))) / (2 * nudge);
    return circular * std::pow(middle / inner, 2);
  }
  const double outer = orbit.apocentre();
  return 2 * (depth(inner) - depth(outer)) / (1 - std::pow(inner / outer, 2));
}

}  // namespace

PhasePoint start_of_orbit(const Orbit& orbit, const std::function<double(double)>& depth) {
  const double inner = orbit.pericentre;
  const double e = orbit.eccentricity;
  const double r =
      orbit.separation > 0 ? std::clamp(orbit.separation, inner, orbit.apocentre()) : orbit.apocentre();

  const double fastest_squared = speed_squared_at_pericentre(orbit, depth);
  const double across = std::sqrt(fastest_squared) * inner / r;
  const double speed_squared = fastest_squared - (2 * (depth(inner) - depth(r)));
  const bool is_turning = r == inner || r == orbit.apocentre();
  const double inwards = is_turning ? 0 : std::sqrt(std::max(0.0, speed_squared - (across * across)));

  // Kepler's true anomaly, from r = pericentre (1 + e) / (1 + e cos anomaly).
  const double anomaly = e > 0 ? -std::acos(std::clamp(((inner * (1 + e) / r) - 1) / e, -1.0, 1.0)) : 0;
  const auto oriented = [&](const Vector3d& a) {
    const Vector3d in_plane = turned_about_z(a, anomaly + (orbit.argument * degree));
    return turned_about_z(turned_about_x(in_plane, orbit.inclination * degree), orbit.node * degree);
  };
  return {.position = oriented({r, 0, 0}), .velocity = oriented({-inwards, across, 0})};
}

}  // namespace starling::sim
