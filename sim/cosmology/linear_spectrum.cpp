#include "sim/cosmology/linear_spectrum.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <stdexcept>

#include "sim/io/spectrum_file.hpp"

namespace starling::sim::detail {

LinearSpectrum LinearSpectrum::eisenstein_hu(const CosmologySettings& cosmology, double spectral_index) {
  LinearSpectrum spectrum;
  for (int row = -3000; row <= 3000; ++row) {
    const double log_k = row / 200.0;
    spectrum.log_k_.push_back(log_k);
    spectrum.log_power_.push_back(spectral_index * log_k +
                                  2 * std::log(std::abs(eisenstein_hu_transfer(std::exp(log_k), cosmology))));
  }
  return spectrum;
}

LinearSpectrum LinearSpectrum::read(const std::filesystem::path& path) {
  LinearSpectrum spectrum;
  for (const auto& [k, power] : read_spectrum_table(path)) {
    spectrum.log_k_.push_back(std::log(k));
    spectrum.log_power_.push_back(std::log(power));
  }
  return spectrum;
}

double LinearSpectrum::operator()(double k) const {
  const double log_k = std::log(k);
  const auto row = std::upper_bound(log_k_.begin() + 1, log_k_.end() - 1, log_k) - log_k_.begin();
  return std::exp(std::lerp(log_power_[row - 1], log_power_[row],
                            (log_k - log_k_[row - 1]) / (log_k_[row] - log_k_[row - 1])));
}

double LinearSpectrum::least_k() const { return std::exp(log_k_.front()); }
double LinearSpectrum::most_k() const { return std::exp(log_k_.back()); }

double LinearSpectrum::sigma8() const {
  constexpr int steps = 20'000;
  const double step = (log_k_.back() - log_k_.front()) / steps;
  double sum = 0;
  for (int i = 0; i < steps; ++i) {
    const double k = std::exp(log_k_.front() + (i + 0.5) * step);
    const double x = 8 * k;
    const double window = x < 1e-3 ? 1 : 3 * (std::sin(x) - x * std::cos(x)) / (x * x * x);
    sum += k * k * k * (*this)(k)*window * window;
  }
  return std::sqrt(sum * step / 2) / std::numbers::pi;
}

void LinearSpectrum::scale_to(double wanted_sigma8) {
  const double shift = 2 * std::log(wanted_sigma8 / sigma8());
  for (double& log_power : log_power_) log_power += shift;
}

}  // namespace starling::sim::detail
