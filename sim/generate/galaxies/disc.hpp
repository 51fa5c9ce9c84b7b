// A stellar disc in the xy plane that turns anticlockwise, with velocities from the Jeans equations in the
// epicycle approximation (Hernquist 1993). G is 1.
#pragma once

#include <vector>

#include "sim/generate/tools/curve.hpp"
#include "sim/generate/tools/populate.hpp"

namespace starling::sim {

/// The density goes as exp(-R / scale) / cosh^2(z / thickness).
struct DiscShape {
  double mass;
  double scale;
  double thickness;
  double toomre_q;  ///< The radial dispersion over the least that is stable against rings (Toomre 1964).

  [[nodiscard]] double surface_density(double radius) const;
  [[nodiscard]] double enclosed_mass(double radius) const;  ///< Within a sphere.

  /// Particles end here, and those within share all the mass.
  [[nodiscard]] double edge() const { return 7 * scale; }
  [[nodiscard]] double share_within_edge() const;
  /// At which its velocities are found.
  [[nodiscard]] std::vector<double> radii() const { return evenly_spaced(0.01 * scale, 1.2 * edge(), 250); }
};

/// What a disc's velocities follow from, by radius.
struct DiscSupport {
  struct Layer {
    Curve circular_squared;
    Curve vertical_dispersion;
  };
  static constexpr double layer_height = 0.2;  ///< In thicknesses.

  Curve circular_squared;  ///< This and the next are means over the height.
  Curve vertical_dispersion;
  Curve surface_density = {};      ///< That Toomre's Q refers to.
  std::vector<Layer> layers = {};  ///< From the plane up.
};

class Disc {
 public:
  /// `round_mass` is the mass of the bulge and halo within a radius.
  Disc(const DiscShape& shape, const Curve& round_mass);
  Disc(const DiscShape& shape, const DiscSupport& support);

  PhasePoint draw(Random& random) const;
  /// At the radius that holds this share of the mass.
  Vector3d draw_position(double inner_share, Random& random) const;
  /// In balance at its own height. Needs the support's layers.
  PhasePoint star_at(const Vector3d& position, Random& random) const;

  /// A gas particle on a circular orbit. Its layer is thinner than the stars' by the ratio of `sound_speed`
  /// to their vertical dispersion, and never thicker.
  [[nodiscard]] PhasePoint gas_at(Vector3d position, double sound_speed) const;

  /// The radial dispersion over the circular speed, in a mean over the mass.
  [[nodiscard]] double warmth() const;

 private:
  double thickness_;
  Curve radius_quantiles_;
  Curve circular_speed_;
  Curve rotation_;
  Curve lag_;  ///< The squared rotation less the squared circular speed.
  Curve radial_dispersion_;
  Curve azimuthal_dispersion_;
  Curve vertical_dispersion_;
  std::vector<DiscSupport::Layer> layers_;
};

}  // namespace starling::sim
