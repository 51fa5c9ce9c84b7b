#include "sim/generate/equilibrium/well.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "sim/gravity/pairs/pair_force.hpp"
#include "sim/math/rotation.hpp"

namespace starling::sim::detail {
namespace {

/// Of the spline between two types of particle.
double kernel_radius(const Well& well, ParticleType a, ParticleType b) {
  return support_per_softening * std::max(well.softening[index_of(a)], well.softening[index_of(b)]);
}

/// The softened pull at r of a shell of radius s, over that of a point of its mass. With m(d) the share of
/// the kernel's mass within d, it is the integral of  m(d) (1 + (r² - s²) / d²) / 4 s  from |r - s| to r + s.
double felt_share_of_shell(double r, double s, double h) {
  constexpr int panels = 8;  // each with Gauss's two points
  const double nearest = std::abs(r - s);
  const double softened = std::min(h, r + s);
  const double excess = (r - s) * (r + s);
  const double width = (softened - nearest) / panels;
  double sum = (r + s - softened) * (1 + (excess / (softened * (r + s))));
  for (int panel = 0; panel < panels; ++panel) {
    for (const double side : {-1.0, 1.0}) {
      const double d = nearest + (width * (panel + 0.5 + (side * std::numbers::inv_sqrt3 / 2)));
      sum += width / 2 * softened_point(d * d, 1 / h).force_factor * d * ((d * d) + excess);
    }
  }
  return sum / (4 * s);
}

/// Only the shells within h of r differ from Newton's.
double pull_of_part(const Part& source, double r, double h) {
  if (h < 1e-3 * r) return source.mass * source.share_within(r) / (r * r);
  // The core is harmonic, and there the integral would cancel.
  const double at = std::max(r, 0.02 * h);
  constexpr int shells = 32;
  const double first = std::max(at - h, 0.0);
  const double width = (at + h - first) / shells;
  double below = first > 0 ? source.share_within(first) : 0;
  double felt = below;
  for (int shell = 0; shell < shells; ++shell) {
    // Each acts from the mean radius of its mass, which matters for a source that is small beside h.
    constexpr int slices = 4;
    double mass = 0;
    double moment = 0;
    for (int slice = shell * slices; slice < (shell + 1) * slices; ++slice) {
      const double within = source.share_within(first + ((slice + 1) * width / slices));
      const double more = std::max(within - std::exchange(below, within), 0.0);
      mass += more;
      moment += more * (first + ((slice + 0.5) * width / slices));
    }
    if (mass > 0) felt += mass * felt_share_of_shell(at, moment / mass, h);
  }
  return source.mass * felt * r / (at * at * at);
}

/// The outward and upward acceleration, as x and z, averaged around a ring and its mirror image.
Vector3d field_on_ring(const Well& well, double radius, double height) {
  constexpr int points = 8;  // over half a turn, and those opposite them
  Vector3d sum{};
  for (int point = 0; point < points; ++point) {
    const Vector3d outwards = turned_about_z({1, 0, 0}, std::numbers::pi * (point + 0.5) / points);
    for (const double side : {-1.0, 1.0}) {
      const Vector3d a = side * well.field(side * (radius * outwards + Vector3d{0, 0, height}));
      sum += Vector3d{dot(a, outwards), 0, a.z};
    }
  }
  return 0.5 / points * sum;
}

/// The Fourier transform of the spline of radius h.
double kernel_transform(double k, double h) {
  const double u = k * h / 4;
  if (u < 1e-3) return 1;
  return 3 * std::pow(std::sin(u) / (u * u), 3) * (std::sin(u) - (u * std::cos(u)));
}

/// One term of a disc's Hankel transform (Toomre 1963, ApJ 138, 385), as another disc feels it: it adds
/// `radial` R J1(k R) to the squared circular speed, and `vertical` J0(k R) to the vertical variance.
struct DiscWave {
  double k;
  double radial = 0;
  double vertical = 0;
};

/// A wave's potential falls off with height as exp(-k |z|), whose transform is 2 k / (k² + q²). That is
/// multiplied by the transforms of the kernel and of both sech² layers, x / sinh x with x = pi q z0 / 2.
std::vector<DiscWave> waves_between(const DiscShape& source, const DiscShape& target, double h) {
  const double step = 0.03 / std::max(source.scale, target.scale);
  const double fading = 25 / source.scale;  // An abrupt end would ring.
  constexpr double log_step = 0.4;
  const double highest = 30 / (source.thickness + target.thickness);
  std::vector<DiscWave> waves(static_cast<std::size_t>(1.7 * fading / step));
#pragma omp parallel for schedule(static)
  for (std::size_t i = 0; i < waves.size(); ++i) {
    const double k = (static_cast<double>(i) + 0.5) * step;
    const double amplitude = step * source.mass / source.share_within_edge() *
                             std::exp(-std::pow(k / fading, 4)) *
                             std::pow(1 + (k * k * source.scale * source.scale), -1.5);
    waves[i].k = k;
    for (int j = 0; highest * std::exp(-j * log_step) > 1e-4 * k; ++j) {
      const double q = highest * std::exp(-j * log_step);
      const double x = std::numbers::pi * q * target.thickness / 2;
      const double y = std::numbers::pi * q * source.thickness / 2;
      const double term = amplitude * 2 / std::numbers::pi * log_step * q * k / ((k * k) + (q * q)) *
                          kernel_transform(std::hypot(k, q), h) * x / std::sinh(x) * y / std::sinh(y);
      waves[i].radial += k * term;
      waves[i].vertical += ((x / std::tanh(x)) - 1) * term;
    }
  }
  return waves;
}

}  // namespace

double Well::pull(double radius, ParticleType type) const {
  double sum = 0;
  for (const Part& source : sources)
    sum += pull_of_part(source, radius, kernel_radius(*this, source.type, type));
  constexpr int rings = 24;
  for (int ring = 0; field && ring < rings; ++ring) {
    // They crowd towards the plane, where a disc's pull changes fastest.
    const double root = (ring + 0.5) / rings;
    const Vector3d direction{std::sqrt(1 - std::pow(root, 4)), 0, root * root};
    sum -=
        2 * root / rings * dot(direction, field_on_ring(*this, radius * direction.x, radius * direction.z));
  }
  return sum;
}

double Well::virial(const Part& part) const {
  constexpr int shells = 32;
  const Curve radius_holding = part.share_within.inverse();
  double sum = 0;
  for (int shell = 0; shell < shells; ++shell) {
    const double r = radius_holding((shell + 0.5) / shells);
    sum += r * pull(r, part.type);
  }
  return sum / shells;
}

// The vertical variance is the mean of z dPhi/dz, by the vertical Jeans equation.
DiscSupport Well::support(const DiscShape& disc, ParticleType type) const {
  const std::vector<double> radii = disc.radii();
  Well round{.softening = softening};
  std::vector<DiscWave> waves;
  for (const Part& source : sources) {
    // A far smaller disc would need too many waves, and is as good as round.
    if (source.disc && source.disc->scale > disc.scale / 20) {
      std::ranges::copy(waves_between(*source.disc, disc, kernel_radius(*this, source.type, type)),
                        std::back_inserter(waves));
    } else {
      round.sources.push_back(source);
    }
  }
  constexpr int layers = 32;
  constexpr double layer_height = 0.2;  // in thicknesses
  const Curve round_mass = Curve::of(
      geometrically_spaced(radii.front(), radii.back() + (layers * layer_height * disc.thickness), 800),
      [&](double r) { return r * r * round.pull(r, type); });

  std::vector<double> circular_squared(radii.size());
  std::vector<double> dispersion(radii.size());
#pragma omp parallel for schedule(static)
  for (std::size_t i = 0; i < radii.size(); ++i) {
    const double radius = radii[i];
    double variance = 0;
    for (int layer = 0; layer < layers; ++layer) {
      const double height = (layer + 0.5) * layer_height;
      const Vector3d place{radius, 0, height * disc.thickness};
      Vector3d inwards = round_mass(length(place)) / std::pow(length(place), 3) * place;
      if (field) inwards -= field_on_ring(*this, radius, place.z);
      const double weight = layer_height / std::pow(std::cosh(height), 2);
      circular_squared[i] += weight * radius * inwards.x;
      variance += weight * place.z * inwards.z;
    }
    for (const DiscWave& wave : waves) {
      circular_squared[i] += wave.radial * radius * j1(wave.k * radius);
      variance += wave.vertical * j0(wave.k * radius);
    }
    dispersion[i] = std::sqrt(std::max(variance, 0.0));
  }
  return {.circular_squared = {radii, circular_squared}, .vertical_dispersion = {radii, dispersion}};
}

}  // namespace starling::sim::detail
