// A sphere in equilibrium in a round potential, with Cuddeford's (1991, MNRAS 253, 414) distribution function
//
//   L^(-2 beta0) f(Q),  where Q = E + L² / 2 r_a²,
//
// whose anisotropy is (beta0 + r² / r_a²) / (1 + r² / r_a²). It includes Eddington's, and that of Osipkov and
// Merritt. Where f would be negative it is zero, and particles follow the density that results, so that they
// are in equilibrium all the same. G is 1.
#pragma once

#include <functional>
#include <vector>

#include "sim/generate/equilibrium/part.hpp"

namespace starling::sim::detail {

class SphereSampler {
 public:
  /// `pull` is inward, at a radius, and is called from several threads.
  SphereSampler(const SphereProfile& profile, const Kinematics& kinematics,
                const std::function<double(double)>& pull);

  /// The largest gap, over radius, between the share of the mass that is enclosed and the profile's.
  [[nodiscard]] double misplaced_share() const { return misplaced_share_; }

  /// Means over the mass.
  struct Moments {
    double radial_squared = 0;
    double tangential_squared = 0;
    double angular_momentum = 0;  ///< Its magnitude.
  };
  [[nodiscard]] Moments moments() const;

  /// The shares are those of the mass that is further in, and of the mass there that is slower.
  PhasePoint draw(double inner_share, double slower_share, const Vector3d& outwards, Random& random) const;

 private:
  [[nodiscard]] double speed_at(std::size_t shell, double share) const;
  /// The factor by which r_a narrows the tangential speeds.
  [[nodiscard]] double narrowing(double r) const;

  double power_;  ///< 3/2 - beta0
  double anisotropy_radius_;
  double misplaced_share_ = 0;
  std::vector<double> radii_;
  Curve shell_quantiles_;                ///< Shell i reaches from i to i + 1, and has radius i in its middle.
  Curve angle_quantiles_;                ///< Of the velocity from the radius.
  std::vector<Curve> energy_quantiles_;  ///< Of (Q - Phi)^power, in each shell.
};

}  // namespace starling::sim::detail
