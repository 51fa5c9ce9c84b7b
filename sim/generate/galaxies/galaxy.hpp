// A disc galaxy with a bulge and a dark halo, in equilibrium, in kpc and 1e10 solar masses.
#pragma once

#include <array>
#include <cstddef>

#include "sim/generate/galaxies/disc.hpp"
#include "sim/generate/galaxies/spheroid.hpp"
#include "sim/settings.hpp"

namespace starling::sim {

struct PartCounts {
  std::uint64_t halo = 0;
  std::uint64_t disc = 0;  ///< With its gas.
  std::uint64_t bulge = 0;
  std::uint64_t thick_disc = 0;

  bool operator==(const PartCounts&) const = default;
};

inline constexpr std::array each_part_count{&PartCounts::halo, &PartCounts::disc, &PartCounts::bulge,
                                            &PartCounts::thick_disc};

/// A little smaller than the Milky Way, with a compact halo: tidal tails cannot climb out of a deep one.
struct GalaxyShape {
  DiscShape disc{.mass = 4, .scale = 3, .thickness = 0.5, .toomre_q = 1.5};
  SpheroidShape bulge{.mass = 1, .scale = 1, .taper = 10};
  SpheroidShape halo{.mass = 25, .scale = 16, .taper = 3.125};
  double gas_share = 0;  ///< The fraction of the disc's mass that is gas.
  bool has_dark_matter = true;

  // `Galaxy` has none of these; see galaxy_parts.hpp.
  DiscShape thick_disc{.mass = 0, .scale = 3, .thickness = 1.5, .toomre_q = 1.8};
  Kinematics bulge_kinematics = {};
  Kinematics halo_kinematics = {};
  std::vector<double> shares =
      {};  ///< Of the count: halo, disc stars, gas and bulge. Empty for the usual ones.

  /// Half go to the discs, by mass, a tenth to the bulge and the rest to the halo. A bulge or halo with no
  /// mass leaves its share to the discs.
  [[nodiscard]] PartCounts divide(std::uint64_t count) const;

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

/// Of a galaxy's gas: that of the settings, or else 10 km/s.
inline double starting_sound_speed(const GasSettings& gas) {
  return gas.sound_speed > 0 ? gas.sound_speed : 10;
}

/// Alone, and with no softening.
class Galaxy {
 public:
  Galaxy(const GalaxyShape& shape, double gravitational_constant, const GasSettings& gas = {});

  /// Minus the potential at a distance from the centre.
  [[nodiscard]] double depth(double radius) const {
    return constant_ * (radius < edge_ ? depth_(radius) : total_mass_.last() / radius);
  }

  [[nodiscard]] double mass() const { return shape_.mass(); }
  /// Of that mass, by radius.
  [[nodiscard]] Curve share_within() const;

  [[nodiscard]] Particles allocate(std::size_t count, const detail::Communicator& ranks = {}) const;

  /// Fills `count` particles from `first` on.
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
