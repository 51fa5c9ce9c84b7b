#include "sim/units/quantity.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <string>

#include "sim/host/words.hpp"

namespace starling::sim {
namespace {

struct NamedUnit {
  std::string_view names;  ///< Its spellings, each with a space on both sides.
  Unit unit;
};

constexpr std::array named_units{NamedUnit{" cm ", {1, dimension::length}},
                                 NamedUnit{" m ", {100, dimension::length}},
                                 NamedUnit{" km ", {1e5, dimension::length}},
                                 NamedUnit{" rearth ", {cgs::earth_radius, dimension::length}},
                                 NamedUnit{" rsun ", {cgs::solar_radius, dimension::length}},
                                 NamedUnit{" au ", {cgs::astronomical_unit, dimension::length}},
                                 NamedUnit{" ly ", {cgs::light_year, dimension::length}},
                                 NamedUnit{" pc ", {cgs::parsec, dimension::length}},
                                 NamedUnit{" kpc ", {1e3 * cgs::parsec, dimension::length}},
                                 NamedUnit{" mpc ", {1e6 * cgs::parsec, dimension::length}},
                                 NamedUnit{" g ", {1, dimension::mass}},
                                 NamedUnit{" kg ", {1e3, dimension::mass}},
                                 NamedUnit{" mearth ", {cgs::earth_mass, dimension::mass}},
                                 NamedUnit{" mjup ", {cgs::jupiter_mass, dimension::mass}},
                                 NamedUnit{" msun msol m_sun solmass ", {cgs::solar_mass, dimension::mass}},
                                 NamedUnit{" s sec second seconds ", {1, dimension::time}},
                                 NamedUnit{" min minute minutes ", {60, dimension::time}},
                                 NamedUnit{" h hr hour hours ", {3600, dimension::time}},
                                 NamedUnit{" d day days ", {cgs::day, dimension::time}},
                                 NamedUnit{" yr year years ", {cgs::year, dimension::time}},
                                 NamedUnit{" kyr ", {1e3 * cgs::year, dimension::time}},
                                 NamedUnit{" myr ", {1e6 * cgs::year, dimension::time}},
                                 NamedUnit{" gyr ", {1e9 * cgs::year, dimension::time}},
                                 NamedUnit{" erg ", {1, {.mass = 1, .velocity = 2}}},
                                 NamedUnit{" j ", {1e7, {.mass = 1, .velocity = 2}}},
                                 NamedUnit{" pa pascal pascals ", {10, dimension::pressure}}};

template <class Number>
std::optional<Number> take_number(std::string_view& text) {
  Number number{};
  const auto [end, fault] = std::from_chars(text.begin(), text.end(), number);
  if (fault != std::errc{}) return std::nullopt;
  text = {end, text.end()};
  return number;
}

bool take(std::string_view& text, std::string_view word) {
  const bool is_there = text.starts_with(word);
  if (is_there) text.remove_prefix(word.size());
  return is_there;
}

/// "1e12" or "10^12". Not a number if the power is missing.
std::optional<double> take_factor(std::string_view& text) {
  const std::optional<double> base = take_number<double>(text);
  if (!base || !take(text, "^")) return base;
  const std::optional<double> power = take_number<double>(text);
  return power ? std::copysign(std::pow(std::abs(*base), *power), *base) : NAN;
}

std::optional<Unit> take_name(std::string_view& text) {
  const std::string_view name = text.substr(0, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz_"));
  text.remove_prefix(name.size());
  for (const NamedUnit& known : named_units) {
    if (detail::is_listed(name, known.names)) return known.unit;
  }
  return std::nullopt;
}

/// "^2", "**2", "2" or "-3". Without any, 1.
std::optional<int> take_power(std::string_view& text) {
  const bool is_announced = take(text, "^") || take(text, "**");
  const std::optional<int> power = take_number<int>(text);
  if (!power) return is_announced ? std::nullopt : std::optional(1);
  return *power >= -9 && *power <= 9 ? power : std::nullopt;
}

void multiply(Unit& product, const Unit& factor, int power) {
  product.in_cgs *= std::pow(factor.in_cgs, power);
  product.dimension.length += power * factor.dimension.length;
  product.dimension.mass += power * factor.dimension.mass;
  product.dimension.velocity += power * factor.dimension.velocity;
}

/// Reads a product of powers of units, up to the end or a closing bracket. `take_base` reads each base.
std::optional<Unit> take_product(std::string_view& text,
                                 std::optional<Unit> (*take_base)(std::string_view&)) {
  Unit product;
  do {
    const int sign = take(text, "/") ? -1 : 1;
    take(text, "*");
    text = detail::trim(text);
    const std::optional<Unit> factor = take_base(text);
    const std::optional<int> power = take_power(text);
    if (!factor || !power) return std::nullopt;
    multiply(product, *factor, sign * *power);
    text = detail::trim(text);
  } while (!text.empty() && text.front() != ')');
  return product;
}

std::optional<Unit> take_name_or_bracket(std::string_view& text) {
  if (!take(text, "(")) return take_name(text);
  const std::optional<Unit> inner = take_product(text, take_name);
  return take(text, ")") ? inner : std::nullopt;
}

}  // namespace

std::string_view doubt_about_unit(std::string_view text) {
  const auto has = [&](std::string_view part) { return text.find(part) != std::string_view::npos; };
  if (has("mpc")) return " (mpc could be either Mpc or 1e-3 pc: write one of those)";
  return has("pc/h") || has("sun/h") ? " (h is an hour here: give lengths and masses over h as bare numbers)"
                                     : "";
}

std::optional<Unit> parse_unit(std::string_view text) {
  constexpr std::size_t longest = 80;
  if (text.size() > longest || !doubt_about_unit(text).empty()) return std::nullopt;
  const std::string lower = detail::lower_case(detail::trim(text));
  std::string_view rest = lower;
  const double factor = take_factor(rest).value_or(1);
  rest = detail::trim(rest);
  std::optional<Unit> unit = take_product(rest, take_name_or_bracket);
  if (!unit || !rest.empty()) return std::nullopt;
  unit->in_cgs *= factor;
  return std::isfinite(unit->in_cgs) && unit->in_cgs > 0 ? unit : std::nullopt;
}

std::optional<Quantity> parse_quantity(std::string_view text) {
  text = detail::trim(text);
  take(text, "+");
  std::string plain;
  for (const char c : text) {
    if (c != '_' || plain.empty() || std::isalpha(static_cast<unsigned char>(plain.back())) != 0) plain += c;
  }
  std::string_view rest = plain;
  const std::optional<double> number = take_factor(rest);
  if (!number) return std::nullopt;
  if (rest.empty()) return Quantity{*number};
  // "1 000 kpc" must not pass as 1 times a unit of 0 kpc, nor "1 500 pc" as 500 pc.
  rest = detail::trim(rest);
  const std::optional<Unit> unit =
      std::isdigit(static_cast<unsigned char>(rest.front())) != 0 || rest.front() == '.' ? std::nullopt
                                                                                         : parse_unit(rest);
  return unit ? std::optional(Quantity{*number, unit}) : std::nullopt;
}

}  // namespace starling::sim
