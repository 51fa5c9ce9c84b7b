// A disc galaxy with a bulge and a dark halo, in equilibrium, in kpc and 1e10 solar masses.
#pragma once

#include <cstddef>

#include "sim/generate/galaxies/disc.hpp"
#include "sim/generate/galaxies/spheroid.hpp"
#include "sim/settings.hpp"

namespace starling::sim {

/// A little smaller than the Milky Way, with a compact halo: tidal tails cannot climb out of a deep one.
struct GalaxyShape {
  DiscShape disc{.mass = 4, .scale = 3, .thickness = 0.5, .toomre_q = 1.5};
  SpheroidShape bulge{.mass = 1, .scale = 1, .taper = 10};
  SpheroidShape halo{.mass = 25, .scale = 16, .taper = 3.125};
  double gas_share = 0;  ///< The fraction of the disc's mass that is gas.
  bool has_dark_matter = true;

  /// With every mass and length multiplied.
  [[nodiscard]] GalaxyShape scaled(double mass, double length) const;
  [[nodiscard]] double halo_mass() const { return has_dark_matter ? halo.mass : 0; }
  [[nodiscard]] double mass() const { return disc.mass + bulge.mass + halo_mass(); }
};

/// How two galaxies meet. The first is the usual one.
struct Encounter {
  double mass_ratio = 1;
  double separation = 40;
  double impact = 19;      ///< The miss distance if they went straight on.
  double speed = 0.97;     ///< Over that of escape.
  double first_tilt = 10;  ///< Degrees
  double second_tilt = 45;
};

struct Placement {
  PhasePoint centre;
  double inclination = 0;  ///< Radians by which the disc is tipped about the x axis,
  double node = 0;         ///< and then turned about the z axis.
};

class Galaxy {
 public:
  /// The gas starts with the sound speed of its settings, or else with 10 km/s.
  Galaxy(const GalaxyShape& shape, double gravitational_constant, const GasSettings& gas = {});

  /// Minus the potential at a distance from the centre.
  [[nodiscard]] double depth(double radius) const {
    return constant_ * (radius < edge_ ? depth_(radius) : total_mass_.last() / radius);
  }

  [[nodiscard]] double mass() const { return shape_.mass(); }
  /// Of that mass, by radius.
  [[nodiscard]] Curve share_within() const;

  [[nodiscard]] Particles allocate(std::size_t count, const detail::Communicator& ranks = {}) const;

  /// Fills `count` particles from `first` on: half go to the disc, a tenth to the bulge, the rest to the
  /// halo. A bulge or halo with no mass gets none.
  void place(Particles& particles, std::size_t first, std::size_t count, std::uint64_t seed,
             const Placement& placement) const;

 private:
  GalaxyShape shape_;
  double constant_;
  double sound_speed_;
  double gas_energy_;
  double edge_;       ///< Where the curves end.
  Curve round_mass_;  ///< The mass of the bulge and halo within a radius.
  Curve total_mass_;  ///< The same with the disc, which is treated as spherical.
  Curve depth_;       ///< Minus the potential of `total_mass_`, for G = 1.
};

}  // namespace starling::sim
