#include "sim/generate/equilibrium/well.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "sim/gravity/pairs/pair_force.hpp"
#include "sim/math/rotation.hpp"

namespace starling::sim::detail {
namespace {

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

}  // namespace

double Well::kernel_radius(ParticleType a, ParticleType b) const {
  return support_per_softening * std::max(softening[index_of(a)], softening[index_of(b)]);
}

Vector3d Well::field_on_ring(double radius, double height) const {
  constexpr int points = 8;  // over half a turn, and those opposite them
  Vector3d sum{};
  for (int point = 0; point < points; ++point) {
    const Vector3d outwards = turned_about_z({1, 0, 0}, std::numbers::pi * (point + 0.5) / points);
    for (const double side : {-1.0, 1.0}) {
      const Vector3d a = side * field(side * (radius * outwards + Vector3d{0, 0, height}));
      sum += Vector3d{dot(a, outwards), 0, a.z};
    }
  }
  return 0.5 / points * sum;
}

double Well::pull(double radius, ParticleType type) const {
  double sum = 0;
  for (const Part& source : sources) sum += pull_of_part(source, radius, kernel_radius(source.type, type));
  constexpr int rings = 24;
  for (int ring = 0; field && ring < rings; ++ring) {
    // They crowd towards the plane, where a disc's pull changes fastest.
    const double root = (ring + 0.5) / rings;
    const Vector3d direction{std::sqrt(1 - std::pow(root, 4)), 0, root * root};
    sum -= 2 * root / rings * dot(direction, field_on_ring(radius * direction.x, radius * direction.z));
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

}  // namespace starling::sim::detail
