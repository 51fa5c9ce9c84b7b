// The units in which people say a scene's numbers.
#pragma once

#include <string>

#include "sim/units/units.hpp"

namespace starling::sim::detail {

struct FamiliarUnit {
  std::string name;
  double factor = 1;  ///< Turns a number of the scene's into one of these.
};

/// One that suits values like `typical`. Where the scene's units are made up, its own, written with L, M and
/// T.
FamiliarUnit familiar_unit(const Dimension& powers, double typical, const Units& units);

/// Such as "0.25 Gyr".
std::string with_unit(double value, const Dimension& powers, const Units& units, int digits = 4);

}  // namespace starling::sim::detail
