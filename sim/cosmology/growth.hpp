// How small ripples in the matter grow.
#pragma once

#include "sim/settings.hpp"

namespace starling::sim::detail {

struct Growth {
  double first;        ///< D1, which is 1 today.
  double first_rate;   ///< d ln D1 / d ln a
  double second;       ///< D2, about -3/7 D1².
  double second_rate;  ///< d ln D2 / d ln a
};

/// Radiation and dark energy stay smooth.
Growth growth_at(double a, const CosmologySettings& cosmology);

}  // namespace starling::sim::detail
