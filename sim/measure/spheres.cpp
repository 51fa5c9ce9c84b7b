#include "sim/measure/spheres.hpp"

#include <omp.h>

#include <algorithm>
#include <numeric>

#include "sim/host/huge_pages.hpp"

namespace starling::sim::detail {

Box<double> bounds_of(std::span<const Vector3d> positions, const PeriodicBox& box) {
  Box<double> bounds = Box<double>::empty();
  if (box.volume() == 0) {
    for (const Vector3d& x : positions) bounds = Enclose{}(bounds, Box<double>::around(x));
  }
  return box.wrapped(bounds);
}

Vector3d shrink_to_centre(std::span<const std::uint32_t> members, const Vector3d& guess,
                          const Particles& particles, const PeriodicBox& box) {
  struct Point {
    Vector3d offset;
    double mass;
  };
  std::vector<Point> points(members.size());
  std::ranges::transform(members, points.begin(), [&](std::uint32_t i) {
    return Point{box.nearest(box.wrapped(particles.position[i]) - guess), particles.mass[i]};
  });
  Vector3d centre{};
  const auto squared_distance = [&](const Point& point) {
    return dot(point.offset - centre, point.offset - centre);
  };
  const std::size_t least = std::clamp<std::size_t>(points.size() / 100, 10, 1000);
  while (points.size() >= least) {
    double mass = 0;
    Vector3d moment{};
    for (const Point& point : points) {
      mass += point.mass;
      moment += point.mass * point.offset;
    }
    if (mass == 0) break;
    centre = 1 / mass * moment;
    double widest = 0;
    for (const Point& point : points) widest = std::max(widest, squared_distance(point));
    std::erase_if(points, [&](const Point& point) { return squared_distance(point) >= 0.81 * widest; });
  }
  return box.wrapped(guess + centre);
}

SphereSearch::SphereSearch(const Particles& particles, const PeriodicBox& box)
    : particles_(particles),
      box_(box),
      bounds_(bounds_of(particles.position, box)),
      side_(static_cast<int>(std::cbrt(particles.size()) / 2) + 1),
      first_(static_cast<std::size_t>(side_) * side_ * side_ + 1),
      places_(particles.size()) {
  std::vector<std::uint32_t> cells;
  reserve_huge_pages(cells, particles.size());
  cells.resize(particles.size());
#pragma omp parallel for schedule(static)
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const auto [x, y, z] = cell_of(box.wrapped(particles.position[i]));
    cells[i] = (std::min(x, side_ - 1) * side_ + std::min(y, side_ - 1)) * side_ + std::min(z, side_ - 1);
  }
  // A counting sort, in which each thread looks after a stretch of the cells.
  const auto for_each_backwards = [&](const auto& visit) {
#pragma omp parallel
    {
      const auto share = static_cast<std::uint32_t>(first_.size() / omp_get_num_threads() + 1);
      const std::uint32_t own = share * omp_get_thread_num();
      for (auto i = static_cast<std::uint32_t>(cells.size()); i-- > 0;) {
        if (cells[i] - own < share) visit(i, first_[cells[i]]);
      }
    }
  };
  for_each_backwards([](std::uint32_t /*place*/, std::uint32_t& count) { ++count; });
  std::partial_sum(first_.begin(), first_.end(), first_.begin());
  for_each_backwards([&](std::uint32_t place, std::uint32_t& end) { places_[--end] = place; });
}

/// Up to a box beyond either face.
std::array<int, 3> SphereSearch::cell_of(const Vector3d& x) const {
  const auto along = [&](double Vector3d::* axis) {
    const double extent = bounds_.high.*axis - bounds_.low.*axis;
    const double share = extent > 0 ? (x.*axis - bounds_.low.*axis) / extent : 0;
    return static_cast<int>(std::floor(
        side_ * (box_.period.*axis > 0 ? std::clamp(share, -1.0, 2.0) : std::clamp(share, 0.0, 1 - 1e-9))));
  };
  return {along(&Vector3d::x), along(&Vector3d::y), along(&Vector3d::z)};
}

std::vector<SphereSearch::Found> SphereSearch::within(double radius, const Vector3d& centre) const {
  const std::array low = cell_of(centre - Vector3d{radius, radius, radius});
  std::array high = cell_of(centre + Vector3d{radius, radius, radius});
  for (std::size_t axis = 0; axis < 3; ++axis) high[axis] = std::min(high[axis], low[axis] + side_ - 1);
  const auto wrap = [&](int cell) { return static_cast<std::size_t>((cell + side_) % side_); };
  std::vector<Found> found;
  for (int x = low[0]; x <= high[0]; ++x) {
    for (int y = low[1]; y <= high[1]; ++y) {
      for (int z = low[2]; z <= high[2]; ++z) {
        const std::size_t cell = (wrap(x) * side_ + wrap(y)) * side_ + wrap(z);
        for (std::uint32_t i = first_[cell]; i < first_[cell + 1]; ++i) {
          const double distance =
              length(box_.nearest(box_.wrapped(particles_.position[places_[i]]) - centre));
          if (distance <= radius) found.push_back({distance, places_[i]});
        }
      }
    }
  }
  std::ranges::sort(found);
  return found;
}

std::vector<std::uint32_t> SphereSearch::about_heaviest_cell() const {
  double most = 0;
  std::uint32_t heart = 0;
  for (std::size_t cell = 0; cell + 1 < first_.size(); ++cell) {
    double mass = 0;
    for (std::uint32_t i = first_[cell]; i < first_[cell + 1]; ++i) mass += particles_.mass[places_[i]];
    if (mass > most) heart = places_[first_[cell]];
    most = std::max(most, mass);
  }
  std::vector<std::uint32_t> places;
  for (const Found& found :
       within(length(bounds_.high - bounds_.low) / side_, box_.wrapped(particles_.position[heart])))
    places.push_back(found.place);
  return places;
}

}  // namespace starling::sim::detail
