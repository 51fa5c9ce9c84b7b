// The structure of King's (1966) lowered isothermal sphere, in units where G, the King radius and the
// distribution function's sigma are 1.
#pragma once

#include "sim/generate/tools/curve.hpp"

namespace starling::sim {

struct KingProfile {
  /// Solves Poisson's equation outwards from a central depth W0 (Binney & Tremaine 2008, section 4.3.3).
  explicit KingProfile(double central_depth);

  /// At a depth W, up to a constant factor.
  static double density(double W);

  Curve depth;           ///< W: how far the potential at a radius lies below that at the edge.
  Curve radius_holding;  ///< The radius that encloses a fraction of the mass; at 1, the tidal radius.
  double mass;
};

}  // namespace starling::sim
