// The numbers in comments are those of the paper's equations. Its lengths are in Mpc, with no h.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "sim/cosmology/linear_spectrum.hpp"

#include "sim/units/constants.hpp"

namespace starling::sim::detail {

double eisenstein_hu_transfer(double k, const CosmologySettings& cosmology) {
  using std::pow;
  using std::sqrt;
  k *= cosmology.h;
  const double theta2 = pow(detail::background_temperature / 2.7, 2);
  const double baryon_share = std::max(cosmology.omega_baryon / cosmology.omega_matter, 1e-6);
  const double cold_share = 1 - baryon_share;
  const double matter = cosmology.omega_matter * cosmology.h * cosmology.h;
  const double baryons = baryon_share * matter;

  // 2 to 7: equality, the drag epoch, the sound horizon and Silk damping
  const double z_equal = 2.5e4 * matter / (theta2 * theta2);
  const double k_equal = 7.46e-2 * matter / theta2;
  const double z_drag = 1291 * pow(matter, 0.251) / (1 + 0.659 * pow(matter, 0.828)) *
                        (1 + 0.313 * pow(matter, -0.419) * (1 + 0.607 * pow(matter, 0.674)) *
                                 pow(baryons, 0.238 * pow(matter, 0.223)));
  const auto loading = [&](double z) { return 31.5e3 * baryons / (theta2 * theta2 * z); };
  const double r_drag = loading(z_drag);
  const double r_equal = loading(z_equal);
  const double horizon = 2 / (3 * k_equal) * sqrt(6 / r_equal) *
                         std::log((sqrt(1 + r_drag) + sqrt(r_drag + r_equal)) / (1 + sqrt(r_equal)));
  const double k_silk = 1.6 * pow(baryons, 0.52) * pow(matter, 0.73) * (1 + pow(10.4 * matter, -0.95));
  const double ks = k * horizon;

  // 10, 19, 20
  const double q = k / (13.41 * k_equal);
  const auto smooth = [&](double alpha, double beta) {
    const double logarithm = std::log(std::numbers::e + 1.8 * beta * q);
    return logarithm / (logarithm + (14.2 / alpha + 386 / (1 + 69.9 * pow(q, 1.08))) * q * q);
  };

  // 11, 12, 17, 18
  const double alpha_cold =
      pow(pow(46.9 * matter, 0.670) * (1 + pow(32.1 * matter, -0.532)), -baryon_share) *
      pow(pow(12.0 * matter, 0.424) * (1 + pow(45.0 * matter, -0.582)), -pow(baryon_share, 3));
  const double beta_cold =
      1 / (1 + 0.944 / (1 + pow(458 * matter, -0.708)) * (pow(cold_share, pow(0.395 * matter, -0.0266)) - 1));
  const double cold =
      std::lerp(smooth(alpha_cold, beta_cold), smooth(1, beta_cold), 1 / (1 + pow(ks / 5.4, 4)));

  // 14, 15, 21 to 24
  const double y = (1 + z_equal) / (1 + z_drag);
  const double root = sqrt(1 + y);
  const double alpha_baryon = 2.07 * k_equal * horizon * pow(1 + r_drag, -0.75) * y *
                              (-6 * root + (2 + 3 * y) * std::log((root + 1) / (root - 1)));
  const double beta_baryon = 0.5 + baryon_share + (3 - 2 * baryon_share) * std::hypot(17.2 * matter, 1);
  const double phase = ks / std::cbrt(1 + pow(8.41 * pow(matter, 0.435) / ks, 3));
  const double baryonic = (smooth(1, 1) / (1 + pow(ks / 5.2, 2)) +
                           alpha_baryon / (1 + pow(beta_baryon / ks, 3)) * std::exp(-pow(k / k_silk, 1.4))) *
                          std::sin(phase) / phase;
  return baryon_share * baryonic + cold_share * cold;
}

}  // namespace starling::sim::detail
