// Units in which the system's size, mass and speeds are near 1, so that single precision neither overflows
// nor underflows whatever the user's units are. They are powers of two, so converting loses no bits.
#pragma once

#include <cmath>

#include "sim/settings.hpp"
#include "sim/units/units.hpp"

namespace starling::sim::detail {

struct InternalUnits {
  double length = 1;
  double mass = 1;
  double velocity = 1;

  static InternalUnits suited_to(const Particles& particles, const Settings& settings);

  [[nodiscard]] double time() const { return length / velocity; }
  [[nodiscard]] double specific_energy() const { return velocity * velocity; }
  [[nodiscard]] double energy() const { return mass * specific_energy(); }
  [[nodiscard]] double density() const { return mass / length / length / length; }

  /// The unit of such a quantity. Adding exponents cannot overflow on the way.
  [[nodiscard]] double of(const Dimension& powers) const {
    return std::ldexp(1.0, powers.length * std::ilogb(length) + powers.mass * std::ilogb(mass) +
                               powers.velocity * std::ilogb(velocity));
  }

  [[nodiscard]] Settings convert(Settings settings) const;
};

}  // namespace starling::sim::detail
