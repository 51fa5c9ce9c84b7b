// Units in which the system's size, mass and speeds are near 1, so that single precision neither overflows
// nor underflows whatever the user's units are. They are powers of two, so converting loses no bits.
// In a run that goes backwards the units of velocity and time are negative, so the solver only goes forwards.
#pragma once

#include <cmath>

#include "sim/settings.hpp"
#include "sim/units/units.hpp"

namespace starling::sim::detail {

struct InternalUnits {
  double length = 1;
  double mass = 1;
  double velocity = 1;
  // In an expanding universe some fields' units change with the time; see sim/time/expansion.hpp.
  double scale_factor = 0;  ///< Zero in static space.
  double gamma = 0;

  static InternalUnits suited_to(const Particles& particles, const Settings& settings);

  [[nodiscard]] double time() const { return length / velocity; }
  [[nodiscard]] double specific_energy() const { return velocity * velocity; }
  [[nodiscard]] double energy() const { return mass * specific_energy(); }
  [[nodiscard]] double density() const { return mass / length / length / length; }

  /// The unit of such a quantity. Adding exponents cannot overflow on the way.
  [[nodiscard]] double of(const Dimension& powers) const {
    return std::ldexp(velocity < 0 && powers.velocity % 2 != 0 ? -1.0 : 1.0,
                      powers.length * std::ilogb(length) + powers.mass * std::ilogb(mass) +
                          powers.velocity * std::ilogb(velocity));
  }

  /// The scale factor to this power, or 1 in static space.
  [[nodiscard]] double stretch(double power) const {
    return scale_factor > 0 ? std::pow(scale_factor, power) : 1;
  }

  /// At this time of the user's.
  [[nodiscard]] InternalUnits at(double user_time, const Settings& settings) const {
    return {length, mass, velocity, settings.cosmology.expands() ? user_time : 0, settings.gas.gamma};
  }

  [[nodiscard]] Settings convert(Settings settings) const;
};

}  // namespace starling::sim::detail
