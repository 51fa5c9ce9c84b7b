#include "sim/units/unit_names.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

namespace starling::sim::detail {
namespace {

struct NamedUnit {
  Dimension dimension;
  const char* name;
  double in_cgs;
  double from = 1;  ///< It serves from this many of itself.
};

constexpr double cubic_parsec = cgs::parsec * cgs::parsec * cgs::parsec;

/// Rising within each dimension.
constexpr std::array named_units{
    NamedUnit{dimension::length, "cm", 1},
    NamedUnit{dimension::length, "km", 1e5},
    NamedUnit{dimension::length, "AU", cgs::astronomical_unit},
    NamedUnit{dimension::length, "pc", cgs::parsec},
    NamedUnit{dimension::length, "kpc", 1e3 * cgs::parsec},
    NamedUnit{dimension::length, "Mpc", 1e6 * cgs::parsec},
    NamedUnit{dimension::time, "s", 1},
    NamedUnit{dimension::time, "min", 60},
    NamedUnit{dimension::time, "h", 3600},
    NamedUnit{dimension::time, "days", cgs::day},
    NamedUnit{dimension::time, "yr", cgs::year},
    NamedUnit{dimension::time, "kyr", 1e3 * cgs::year},
    NamedUnit{dimension::time, "Myr", 1e6 * cgs::year},
    NamedUnit{dimension::time, "Gyr", 1e9 * cgs::year},
    NamedUnit{dimension::mass, "g", 1},
    NamedUnit{dimension::mass, "kg", 1e3},
    NamedUnit{dimension::mass, "Msun", cgs::solar_mass, 1e-6},
    NamedUnit{dimension::velocity, "cm/s", 1},
    NamedUnit{dimension::velocity, "m/s", 1e2},
    NamedUnit{dimension::velocity, "km/s", 1e5, 0.1},
    NamedUnit{{-1, 0, 1}, "km/s/kpc", 1e2 / cgs::parsec},
    NamedUnit{dimension::density, "Msun/pc³", cgs::solar_mass / cubic_parsec},
    NamedUnit{dimension::density, "g/cm³", 1, 1e-19},
    NamedUnit{dimension::acceleration, "cm/s²", 1},
    NamedUnit{dimension::specific_energy, "km²/s²", 1e10},
    NamedUnit{dimension::pressure, "dyn/cm²", 1},
};

/// Such as "M/L³", from the names of the units of mass, length and time.
std::string product_of(const Dimension& powers, const std::array<const char*, 3>& names) {
  const std::array exponents{powers.mass, powers.length + powers.velocity, -powers.velocity};
  std::string above;
  std::string below;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const int size = std::abs(exponents[i]);
    if (size == 0) continue;
    const std::string power = size == 1 ? "" : size == 2 ? "²" : size == 3 ? "³" : fmt::format("^{}", size);
    (exponents[i] > 0 ? above : below) += fmt::format("{}{}{}",
                                                      exponents[i] < 0 ? "/"
                                                      : above.empty()  ? ""
                                                                       : " ",
                                                      names[i], power);
  }
  return (above.empty() && !below.empty() ? "1" : above) + below;
}

}  // namespace

FamiliarUnit familiar_unit(const Dimension& powers, double typical, const Units& units) {
  if (units.is_made_up()) return {product_of(powers, {"M", "L", "T"})};
  const double own = units.of(powers);
  const NamedUnit* chosen = nullptr;
  for (const NamedUnit& unit : named_units) {
    const double size = (typical != 0 ? std::abs(typical) : 1) * own;
    if (unit.dimension == powers && (chosen == nullptr || size >= unit.from * unit.in_cgs)) chosen = &unit;
  }
  if (chosen == nullptr) return {product_of(powers, {"g", "cm", "s"}), own};
  // Codes differ on the parsec and the Sun in the fourth digit, which would make round numbers odd.
  const double factor = own / chosen->in_cgs;
  const double round = std::pow(10, std::round(std::log10(factor)));
  return {chosen->name, std::abs(factor / round - 1) < 1e-3 ? round : factor};
}

std::string with_unit(double value, const Dimension& powers, const Units& units, int digits) {
  const auto [name, factor] = familiar_unit(powers, value, units);
  return fmt::format("{:.{}g}{}{}", value * factor, digits, name.empty() ? "" : " ", name);
}

}  // namespace starling::sim::detail
