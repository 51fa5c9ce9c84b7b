// A stellar disc in the xy plane that turns anticlockwise, with velocities from the Jeans equations in the
// epicycle approximation (Hernquist 1993). G is 1.
#pragma once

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
};

class Disc {
 public:
  /// `round_mass` is the mass of the bulge and halo within a radius.
  Disc(const DiscShape& shape, const Curve& round_mass);

  PhasePoint draw(Random& random) const;

  /// A gas particle on a circular orbit. Its layer is thinner than the stars' by the ratio of `sound_speed`
  /// to their vertical dispersion, and never thicker.
  PhasePoint draw_gas(Random& random, double sound_speed) const;

 private:
  double thickness_;
  Curve radius_quantiles_;
  Curve circular_speed_;
  Curve rotation_;
  Curve radial_dispersion_;
  Curve azimuthal_dispersion_;
  Curve vertical_dispersion_;
};

}  // namespace starling::sim
