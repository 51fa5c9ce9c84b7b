#include "sim/cooling/metals.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace starling::sim::detail {
namespace {

struct Bend {
  double log_kelvin;
  double change_of_slope;
};

constexpr std::array<Bend, 13> bends{{{1.428, -1.098},
                                      {2.046, 0.18},
                                      {2.906, -0.568},
                                      {4.02, 15.385},
                                      {4.173, -13.696},
                                      {4.882, -1.926},
                                      {5.388, -2.78},
                                      {5.592, 2.232},
                                      {6.164, -1.504},
                                      {6.605, 1.469},
                                      {7.111, -1.079},
                                      {7.519, 1.123},
                                      {8.127, -0.574}}};

struct Knot {
  std::size_t place;
  double weight;
};

std::array<Knot, 2> knots_around(double value, const std::vector<double>& axis) {
  if (axis.size() == 1) return {{{0, 1}, {0, 0}}};
  const auto above = std::upper_bound(axis.begin() + 1, axis.end() - 1, value);
  const double share = std::clamp((value - above[-1]) / (above[0] - above[-1]), 0.0, 1.0);
  const auto place = static_cast<std::size_t>(above - axis.begin());
  return {{{place - 1, 1 - share}, {place, share}}};
}

}  // namespace

FittedMetals::FittedMetals(double kelvin) {
  constexpr double bend_width = 0.025;
  const double x = std::log10(kelvin);
  double exponent = -30.354 + 2.01 * x;
  for (const auto [place, change] : bends)
    exponent += change * bend_width * std::log1p(std::exp((x - place) / bend_width));
  in_thin_gas_ = std::pow(10, exponent);
  quenching_ = 0.716 / (1 + std::exp((x - 1.927) / 0.219)) + 0.089 / (1 + std::exp((x - 4.352) / 0.2));
}

double FittedMetals::cooling(double hydrogen) const {
  return in_thin_gas_ * std::pow(1 + hydrogen / 161.7, -quenching_);
}

double MetalTable::net_cooling(double hydrogen, double redshift, double kelvin) const {
  const auto interpolated = [&](const std::vector<double>& rates) {
    double logarithm = 0;
    for (const Knot n : knots_around(std::log10(hydrogen), log_hydrogen)) {
      for (const Knot z : knots_around(redshift, redshifts)) {
        for (const Knot T : knots_around(std::log10(kelvin), log_kelvin)) {
          const double rate = rates[(n.place * redshifts.size() + z.place) * log_kelvin.size() + T.place];
          logarithm += n.weight * z.weight * T.weight * std::log(std::max(rate, 1e-50));
        }
      }
    }
    return std::exp(logarithm);
  };
  const bool heats = !heating.empty() && (redshifts.size() == 1 || redshift <= redshifts.back());
  return interpolated(cooling) - (heats ? interpolated(heating) : 0);
}

}  // namespace starling::sim::detail
