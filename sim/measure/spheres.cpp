#include "sim/measure/spheres.hpp"

#include <omp.h>

#include <algorithm>
#include <numeric>

#include "sim/host/huge_pages.hpp"
#include "sim/particles/slices.hpp"

namespace starling::sim::detail {

Box<double> bounds_in(const PeriodicBox& box, const Particles& particles) {
  return box.wrapped(box.volume() == 0 ? bounds_of(particles) : Box<double>::empty());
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
  const Communicator& ranks = particles.ranks;
  const std::size_t least = std::clamp<std::size_t>(ranks.sum(points.size()) / 100, 10, 1000);
  while (ranks.sum(points.size()) >= least) {
    const Point moment = ranks.in_turn(Point{}, [&](Point& sum) {
      for (const Point& point : points) sum = {sum.offset + point.mass * point.offset, sum.mass + point.mass};
    });
    if (moment.mass == 0) break;
    centre = 1 / moment.mass * moment.offset;
    double widest = 0;
    for (const Point& point : points) widest = std::max(widest, squared_distance(point));
    widest = ranks.largest(widest);
    std::erase_if(points, [&](const Point& point) { return squared_distance(point) >= 0.81 * widest; });
  }
  return box.wrapped(guess + centre);
}

/// About eight particles to a cell, but no more cells than a single rank may need.
SphereSearch::SphereSearch(const Particles& particles, const PeriodicBox& box)
    : particles_(particles),
      box_(box),
      bounds_(bounds_in(box, particles)),
      side_(std::min(static_cast<int>(std::cbrt(total_count(particles)) / 2) + 1, 406)),
      first_(static_cast<std::size_t>(side_) * side_ * side_ + 1),
      places_(particles.size()) {
  std::vector<std::uint32_t> cells;
  reserve_huge_pages(cells, particles.size());
  cells.resize(particles.size());
#pragma omp parallel for schedule(static)
  for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = number_of_cell(i);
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

std::uint32_t SphereSearch::number_of_cell(std::size_t particle) const {
  const auto [x, y, z] = cell_of(box_.wrapped(particles_.position[particle]));
  return (std::min(x, side_ - 1) * side_ + std::min(y, side_ - 1)) * side_ + std::min(z, side_ - 1);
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

Vector3d SphereSearch::in_heaviest_cell() const {
  const std::vector<double> masses =
      particles_.ranks.in_turn(std::vector<double>(first_.size() - 1), [&](std::vector<double>& sums) {
        for (std::size_t cell = 0; cell < sums.size(); ++cell) {
          for (std::uint32_t i = first_[cell]; i < first_[cell + 1]; ++i)
            sums[cell] += particles_.mass[places_[i]];
        }
      });
  const auto cell = static_cast<std::size_t>(std::ranges::max_element(masses) - masses.begin());
  std::vector<Vector3d> own;
  if (first_[cell] < first_[cell + 1])
    own.push_back(box_.wrapped(particles_.position[places_[first_[cell]]]));
  return particles_.ranks.joined(own).front();
}

}  // namespace starling::sim::detail
