#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "sim/math/sphere.hpp"
#include "sim/measure/measure.hpp"
#include "sim/measure/spheres.hpp"

namespace starling::sim::detail {
namespace {

using Found = SphereSearch::Found;

/// Within it lie the nearest `count` that the ranks have found, or all of them.
double distance_of_nearest(std::span<const Found> found, std::size_t count, const Communicator& ranks) {
  std::vector<double> distances;
  for (const Found& one : found.first(std::min(count, found.size()))) distances.push_back(one.distance);
  distances = ranks.joined(distances);
  if (distances.empty()) return 0;
  const auto last =
      distances.begin() + std::min(std::ssize(distances), static_cast<std::ptrdiff_t>(count)) - 1;
  std::ranges::nth_element(distances, last);
  return *last;
}

/// That of the innermost hundredth.
Vector3d velocity_of_core(std::span<const Found> found, const Particles& particles) {
  const Communicator& ranks = particles.ranks;
  const double edge =
      distance_of_nearest(found, std::clamp<std::size_t>(ranks.sum(found.size()) / 100, 100, 100'000), ranks);
  double mass = 0;
  Vector3d momentum{};
  for (const Found& one : found) {
    if (one.distance > edge) break;
    mass += particles.mass[one.place];
    momentum += particles.mass[one.place] * particles.velocity[one.place];
  }
  mass = ranks.sum(mass);
  return mass > 0 ? 1 / mass * ranks.sum(momentum) : Vector3d{};
}

}  // namespace

Table measure_profile(const Subject& subject, const MeasureOptions& options) {
  require_measurable(Measurement::profile, subject, options);
  const Particles& particles = subject.particles;
  const PeriodicBox box = PeriodicBox::from(subject.settings.box);
  const SphereSearch search(particles, box);
  const auto densest = [&] {
    const Vector3d heart = search.in_heaviest_cell();
    std::vector<std::uint32_t> near;
    for (const Found& one : search.within(search.cell_diagonal(), heart)) near.push_back(one.place);
    return shrink_to_centre(near, heart, particles, box);
  };
  const Vector3d centre = options.centre ? box.wrapped(*options.centre) : densest();
  const Communicator& ranks = particles.ranks;
  const std::vector<Found> found = search.within(box.shortest_period() / 2, centre);
  const Vector3d drift = velocity_of_core(found, particles);
  const double a = subject.scale_factor();

  Table table{.names = {"radius", "density", "count", "outer_radius", "enclosed_mass", "circular_speed",
                        "radial_speed", "radial_dispersion"},
              .summary = fmt::format("about ({:.7g}, {:.7g}, {:.7g})", centre.x, centre.y, centre.z)};
  double inner = 0;
  double enclosed = 0;
  const double farthest = ranks.largest(found.empty() ? 0 : found.back().distance);
  for (std::size_t next = 0; ranks.any(next < found.size());) {
    // Ten shells to a factor of ten, but each with at least 20 particles.
    const double outer = std::min(
        std::max(inner * std::pow(10, 0.1), distance_of_nearest(std::span(found).subspan(next), 20, ranks)),
        farthest);
    double mass = 0;
    double radius = 0;
    double speed = 0;
    double squared_speed = 0;
    const std::size_t first = next;
    for (; next < found.size() && found[next].distance <= outer; ++next) {
      const auto [distance, i] = found[next];
      const Vector3d apart = box.nearest(box.wrapped(particles.position[i]) - centre);
      const double outward =
          distance > 0 ? std::sqrt(a) * dot(particles.velocity[i] - drift, apart) / distance : 0;
      mass += particles.mass[i];
      radius += particles.mass[i] * distance;
      speed += particles.mass[i] * outward;
      squared_speed += particles.mass[i] * outward * outward;
    }
    auto count = static_cast<double>(next - first);
    for (double* const sum : {&count, &mass, &radius, &speed, &squared_speed}) *sum = ranks.sum(*sum);
    enclosed += mass;
    if (mass > 0 && outer > inner) {
      speed /= mass;
      table.rows.push_back({radius / mass, mass / shell_volume(inner, outer), count, outer, enclosed,
                            std::sqrt(subject.settings.gravity.constant * enclosed / (a * outer)), speed,
                            std::sqrt(std::max(0.0, squared_speed / mass - speed * speed))});
    }
    inner = outer;
  }
  return table;
}

}  // namespace starling::sim::detail
