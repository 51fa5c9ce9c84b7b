// A bulge or halo: a round, isotropic component in equilibrium in a potential that others share. G is 1.
#pragma once

#include <vector>

#include "sim/generate/tools/curve.hpp"
#include "sim/generate/tools/populate.hpp"

namespace starling::sim {

/// How a sphere's orbits differ from isotropic ones.
struct Kinematics {
  double anisotropy = 0;         ///< Binney's beta, at the centre.
  double anisotropy_radius = 0;  ///< Orbits turn radial beyond it. Zero for none.
  double spin = 0;               ///< Peebles's lambda, about z.

  bool operator==(const Kinematics&) const = default;
};

/// Hernquist's (1990) profile times exp(-(r / taper_radius)^2). A sharp edge would have no equilibrium.
struct SpheroidShape {
  double mass;  ///< After the taper.
  double scale;
  double taper;  ///< In scale radii.

  [[nodiscard]] double taper_radius() const { return taper * scale; }
  [[nodiscard]] double density(double r) const;  ///< Up to a constant factor.

  /// Radii that resolve both the cusp and the edge.
  [[nodiscard]] std::vector<double> radii() const;
  [[nodiscard]] Curve enclosed_mass() const;
};

class Spheroid {
 public:
  /// `total_mass` is the mass of all components within a radius, and `depth` is minus their potential.
  Spheroid(const SpheroidShape& shape, const Curve& total_mass, const Curve& depth);

  PhasePoint draw(Random& random) const;

 private:
  std::vector<double> radii_;
  Curve depth_;
  Curve radius_quantiles_;
  std::vector<Curve> speed_quantiles_;  ///< Of the speed over the escape speed, at each of the radii.
};

}  // namespace starling::sim
