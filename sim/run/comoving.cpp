#include "sim/run/comoving.hpp"

#include <algorithm>
#include <cmath>

namespace starling::sim::detail {
namespace {

constexpr double notch = 0.05;  // in ln a

double notch_of(double a) { return std::floor((std::log(a) / notch) + 1e-9); }

/// The mean between two values that is exact for any power of a.
double logarithmic_mean(double first, double last) {
  const double ratio = last / first;
  return std::isnormal(ratio) && ratio > 0 && std::abs(ratio - 1) > 1e-6 ? (last - first) / std::log(ratio)
                                                                         : (first + last) / 2;
}

}  // namespace

Settings in_force_at(double a, Settings settings) {
  GravitySettings& gravity = settings.gravity;
  for (std::size_t type = 0; type < particle_types && settings.cosmology.expands(); ++type) {
    if (const double cap = gravity.physical_softening[type]; cap > 0)
      gravity.softening[type] =
          std::min(gravity.softening[type], cap / std::exp((notch_of(a) + 0.5) * notch));
  }
  if (settings.cosmology.expands())
    settings.cooling.redshift = std::max(std::exp(-(notch_of(a) + 0.5) * notch) - 1, 0.0);
  return settings;
}

double next_notch(double a, const Settings& settings) {
  const GravitySettings& gravity = settings.gravity;
  double first = settings.cosmology.expands() && settings.cooling.is_on() ? notch_of(a) + 1 : INFINITY;
  for (std::size_t type = 0; type < particle_types && settings.cosmology.expands(); ++type) {
    if (const double cap = gravity.physical_softening[type]; cap > 0 && gravity.softening[type] > 0)
      first = std::min(first, std::max(notch_of(cap / gravity.softening[type]), notch_of(a) + 1));
  }
  return std::exp(first * notch);
}

double lost_to_expansion(const StepReport& before, const StepReport& after, double gamma) {
  const auto mean = [&](double StepReport::* energy) {
    return logarithmic_mean(before.*energy, after.*energy);
  };
  return std::log(after.time / before.time) * (2 * mean(&StepReport::kinetic) + mean(&StepReport::potential) +
                                               3 * (gamma - 1) * mean(&StepReport::thermal));
}

}  // namespace starling::sim::detail
