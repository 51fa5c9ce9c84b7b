// What the user's numbers mean. Units label results and suggest G; no value is ever converted.
#pragma once

namespace starling::sim {

/// In cgs, as GADGET states them. The default is galactic: kpc, 1e10 solar masses and km/s.
struct Units {
  double length = 3.085678e21;
  double mass = 1.989e43;
  double velocity = 1e5;

  bool operator==(const Units&) const = default;

  [[nodiscard]] double time() const { return length / velocity; }
  [[nodiscard]] double time_in_gigayears() const { return time() / 3.15576e16; }

  /// Allows for the few digits by which codes differ on the parsec and the solar mass.
  [[nodiscard]] bool is_galactic() const;

  /// G in these units. In galactic units it is GADGET-2's 43007.1.
  [[nodiscard]] double gravitational_constant() const;

  /// Units in which G has this value: galactic, cgs or SI if it is theirs, and otherwise kpc, km/s and the
  /// mass that fits.
  static Units with_gravitational_constant(double constant);
};

}  // namespace starling::sim
