#include "sim/generate/galaxies/spheroid.hpp"

#include <algorithm>
#include <cmath>

namespace starling::sim {
namespace {

double density_gradient(const SpheroidShape& shape, double r) {
  return -shape.density(r) *
         ((1 / r) + (3 / (r + shape.scale)) + (2 * r / (shape.taper_radius() * shape.taper_radius())));
}

Curve mass_per_radius(const SpheroidShape& shape) {
  return Curve::of(shape.radii(), [&](double r) { return r * r * shape.density(r); });
}

/// Eddington inversion (Eddington 1916, MNRAS 76, 572). With psi = `depth` and the binding energy E,
///
///   f(E) ~ the integral of  (d² rho / d psi²) / sqrt(E - psi)  over psi up to E.
///
/// Taking the second derivative as constant between radii lets each piece, even the singular one, be
/// integrated exactly.
Curve distribution_function(const SpheroidShape& shape, const Curve& total_mass, const Curve& depth) {
  std::vector<double> inwards = shape.radii();
  std::ranges::reverse(inwards);
  std::vector<double> energy;
  std::vector<double> slope;
  for (const double r : inwards) {
    energy.push_back(depth(r));
    slope.push_back(-density_gradient(shape, r) * r * r / total_mass(r));
  }
  std::vector<double> f(energy.size());
  for (std::size_t i = 1; i < energy.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const double curvature = (slope[j + 1] - slope[j]) / (energy[j + 1] - energy[j]);
      f[i] += curvature * (std::sqrt(energy[i] - energy[j]) - std::sqrt(energy[i] - energy[j + 1]));
    }
    f[i] = std::max(f[i], 0.0);
  }
  return {energy, f};
}

}  // namespace

double SpheroidShape::density(double r) const {
  return std::exp(-std::pow(r / taper_radius(), 2)) / (r * std::pow(r + scale, 3));
}

std::vector<double> SpheroidShape::radii() const {
  return geometrically_spaced(1e-3 * scale, 3.5 * taper_radius(), 400);
}

Curve SpheroidShape::enclosed_mass() const {
  const Curve unscaled = mass_per_radius(*this).integral();
  return Curve::of(radii(), [&](double r) { return mass * unscaled(r) / unscaled.last(); });
}

Spheroid::Spheroid(const SpheroidShape& shape, const Curve& total_mass, const Curve& depth)
    : radii_(shape.radii()), depth_(depth), radius_quantiles_(mass_per_radius(shape).quantiles()) {
  const Curve f = distribution_function(shape, total_mass, depth);
  const std::vector<double> fractions = evenly_spaced(0, 1, 512);
  // f is zero at the outermost radius, so the last radii use the distribution of speeds from further in.
  const double last_usable = radii_[radii_.size() - 3];
  for (const double r : radii_) {
    const double here = depth(std::min(r, last_usable));
    speed_quantiles_.push_back(
        Curve::of(fractions, [&](double q) { return q * q * f(here * (1 - (q * q))); }).quantiles());
  }
}

PhasePoint Spheroid::draw(Random& random) const {
  const double r = radius_quantiles_(random.uniform());
  const auto node =
      static_cast<std::size_t>(std::lower_bound(radii_.begin(), radii_.end() - 1, r) - radii_.begin());
  const double speed = std::sqrt(2 * depth_(r)) * speed_quantiles_[node](random.uniform());
  return {.position = r * random.direction(), .velocity = speed * random.direction()};
}

}  // namespace starling::sim
