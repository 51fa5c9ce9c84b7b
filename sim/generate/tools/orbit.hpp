// Where a body starts on an orbit that is given by its pericentre and eccentricity.
#pragma once

#include <cmath>
#include <functional>

#include "sim/generate/tools/populate.hpp"

namespace starling::sim {

/// With all angles zero it runs anticlockwise in the xy plane, with its pericentre on the positive x axis.
struct Orbit {
  double pericentre = 0;
  double eccentricity = 0;
  double separation = 0;   ///< At the start. Zero means the apocentre.
  double inclination = 0;  ///< In degrees, as are the ascending node and the argument of pericentre.
  double node = 0;
  double argument = 0;

  [[nodiscard]] double apocentre() const {
    return eccentricity < 1 ? pericentre * (1 + eccentricity) / (1 - eccentricity) : HUGE_VAL;
  }
};

/// The position and velocity on the inbound leg of an orbit about the origin. `depth` is minus the potential
/// at a distance. A bound orbit has exactly the given pericentre and apocentre in any spherical potential;
/// about a point mass it is Kepler's.
PhasePoint start_of_orbit(const Orbit& orbit, const std::function<double(double)>& depth);

}  // namespace starling::sim
