// What the user's numbers mean. Units label results and suggest G; no particle is ever converted.
#pragma once

#include <string>

#include "sim/units/constants.hpp"

namespace starling::sim {

/// The powers of the three base units in a quantity's unit.
struct Dimension {
  int length = 0;
  int mass = 0;
  int velocity = 0;

  bool operator==(const Dimension&) const = default;
};

namespace dimension {
inline constexpr Dimension length{.length = 1, .mass = 0, .velocity = 0};
inline constexpr Dimension mass{.length = 0, .mass = 1, .velocity = 0};
inline constexpr Dimension velocity{.length = 0, .mass = 0, .velocity = 1};
inline constexpr Dimension time{.length = 1, .mass = 0, .velocity = -1};
inline constexpr Dimension density{.length = -3, .mass = 1, .velocity = 0};
inline constexpr Dimension acceleration{.length = -1, .mass = 0, .velocity = 2};
inline constexpr Dimension specific_energy{.length = 0, .mass = 0, .velocity = 2};
inline constexpr Dimension pressure{.length = -3, .mass = 1, .velocity = 2};
}  // namespace dimension

inline constexpr double seconds_per_year = cgs::year;

/// In cgs, as GADGET states them. The default is galactic: kpc, 1e10 solar masses and km/s.
struct Units {
  double length = 1e3 * cgs::parsec;
  double mass = 1e10 * cgs::solar_mass;
  double velocity = 1e5;
  bool is_chosen = false;  ///< Known to be meant, however they look.

  bool operator==(const Units& other) const {
    return length == other.length && mass == other.mass && velocity == other.velocity;
  }

  [[nodiscard]] double time() const { return length / velocity; }
  [[nodiscard]] double time_in_gigayears() const { return time() / (1e9 * seconds_per_year); }

  /// The unit of such a quantity, in cgs.
  [[nodiscard]] double of(const Dimension& powers) const;

  /// Such as "3.08568e+21 cm, 1.98841e+43 g, 100000 cm/s".
  [[nodiscard]] std::string describe() const;

  /// Allows for the few digits by which codes differ on the parsec and the solar mass.
  [[nodiscard]] bool is_galactic() const;

  /// Whether these look like the placeholder units that `with_gravitational_constant` invents for an unknown
  /// G: kpc and km/s, with a mass that is no power of ten of the Sun's. Chosen ones never do.
  [[nodiscard]] bool is_made_up() const;

  /// G in these units. In `gadget_units` it is GADGET-2's 43007.1.
  [[nodiscard]] double gravitational_constant() const;

  /// Whether `constant` is G in these units, to within the 0.1% by which codes differ. Zero fits any units.
  [[nodiscard]] bool fit(double constant) const;

  /// Units in which G has this value: galactic, cgs or SI if it is theirs, and otherwise kpc, km/s and the
  /// mass that fits.
  static Units with_gravitational_constant(double constant);
};

inline constexpr Units cgs_units{.length = 1, .mass = 1, .velocity = 1};
namespace detail {
inline constexpr Units si_units{.length = 100, .mass = 1000, .velocity = 100};
}
inline constexpr Units gadget_units{.length = 3.085678e21, .mass = 1.989e43, .velocity = 1e5};

}  // namespace starling::sim
