// The power spectrum of all matter, as linear growth would have it today. k is in h/Mpc and P in (Mpc/h)³.
#pragma once

#include <filesystem>
#include <vector>

#include "sim/settings.hpp"

namespace starling::sim::detail {

/// The transfer function with baryon oscillations of Eisenstein & Hu (1998, ApJ 496, 605).
double eisenstein_hu_transfer(double k, const CosmologySettings& cosmology);

class LinearSpectrum {
 public:
  /// k^n T², to be scaled.
  static LinearSpectrum eisenstein_hu(const CosmologySettings& cosmology, double spectral_index);

  /// From a table with the columns k and P, as CAMB and CLASS write it, or as CSV.
  static LinearSpectrum read(const std::filesystem::path& path);

  /// A power law between the rows.
  [[nodiscard]] double operator()(double k) const;

  [[nodiscard]] double least_k() const;
  [[nodiscard]] double most_k() const;

  /// The rms of the density contrast in spheres of 8 Mpc/h.
  [[nodiscard]] double sigma8() const;
  void scale_to(double wanted_sigma8);

 private:
  std::vector<double> log_k_;
  std::vector<double> log_power_;
};

}  // namespace starling::sim::detail
