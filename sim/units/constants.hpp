// Physical constants in cgs. Masses come from GM, which is known far better than G, so orbits are right in
// any units made from these.
#pragma once

#include <numbers>

namespace starling::sim::cgs {

// CODATA 2018.
inline constexpr double newton_constant = 6.6743e-8;
inline constexpr double boltzmann_constant = 1.380649e-16;
inline constexpr double proton_mass = 1.67262192369e-24;

// IAU 2012 B2 and 2015 B2. The year is Julian.
inline constexpr double astronomical_unit = 1.495978707e13;
inline constexpr double parsec = 648000 / std::numbers::pi * astronomical_unit;
inline constexpr double day = 86400;
inline constexpr double year = 365.25 * day;
inline constexpr double light_year = 2.99792458e10 * year;

// The nominal values of IAU 2015 B3.
inline constexpr double solar_mass = 1.3271244e26 / newton_constant;
inline constexpr double jupiter_mass = 1.2668653e23 / newton_constant;
inline constexpr double earth_mass = 3.986004e20 / newton_constant;
inline constexpr double solar_radius = 6.957e10;
inline constexpr double earth_radius = 6.3781e8;

}  // namespace starling::sim::cgs

namespace starling::sim::detail {

inline constexpr double background_temperature =
    2.7255;  ///< Of the microwaves today, in kelvin (Fixsen 2009).

// Of hydrogen with 24% of helium by mass, in proton masses.
inline constexpr double neutral_molecular_weight = 1.22;
inline constexpr double ionised_molecular_weight = 0.59;

}  // namespace starling::sim::detail
