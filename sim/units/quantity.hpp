// Numbers with units, such as "0.5 kpc" or "1e-24 g/cm^3".
#pragma once

#include <optional>
#include <string_view>

#include "sim/units/units.hpp"

namespace starling::sim {

struct Unit {
  double in_cgs = 1;
  Dimension dimension;
};

/// Names in any letter case, with `/`, `^`, brackets and a leading factor: "1e10 Msun", "(km/s)^2".
std::optional<Unit> parse_unit(std::string_view text);

/// A hint to append to an error if the text has an ambiguous unit ("mpc": Mpc or milliparsec). Else empty.
std::string_view doubt_about_unit(std::string_view text);

struct Quantity {
  double number = 0;
  std::optional<Unit> unit = {};  ///< Without one, the number is in the scene's units.

  [[nodiscard]] bool can_be(const Dimension& dimension) const {
    return !unit || unit->dimension == dimension;
  }
  [[nodiscard]] double in(const Units& units) const {
    return unit ? number * (unit->in_cgs / units.of(unit->dimension)) : number;
  }
};

/// Digits may be grouped with underscores.
std::optional<Quantity> parse_quantity(std::string_view text);

}  // namespace starling::sim
