#include "sim/measure/spheres.hpp"

#include <algorithm>
#include <numeric>

namespace starling::sim::detail {

Box<double> bounds_of(std::span<const Vector3d> positions, const PeriodicBox& box) {
  Box<double> bounds = Box<double>::empty();
  if (box.volume() == 0) {
    for (const Vector3d& x : positions) bounds = Enclose{}(bounds, Box<double>::around(x));
  }
  return box.wrapped(bounds);
}

Vector3d shrink_to_centre(std::vector<std::uint32_t> members, Vector3d centre, const Particles& particles,
                          const PeriodicBox& box) {
  const auto offset = [&](std::uint32_t i) {
    return box.nearest(box.wrapped(particles.position[i]) - centre);
  };
  const std::size_t least = std::clamp<std::size_t>(members.size() / 100, 10, 1000);
  while (members.size() >= least) {
    double mass = 0;
    Vector3d moment{};
    for (const std::uint32_t i : members) {
      mass += particles.mass[i];
      moment += particles.mass[i] * offset(i);
    }
    if (mass == 0) break;
    centre = box.wrapped(centre + 1 / mass * moment);
    double radius = 0;
    for (const std::uint32_t i : members) radius = std::max(radius, length(offset(i)));
    std::erase_if(members, [&](std::uint32_t i) { return length(offset(i)) >= 0.9 * radius; });
  }
  return centre;
}

SphereSearch::SphereSearch(const Particles& particles, const PeriodicBox& box)
    : particles_(particles),
      box_(box),
      bounds_(bounds_of(particles.position, box)),
      side_(static_cast<int>(std::cbrt(particles.size()) / 2) + 1),
      first_(static_cast<std::size_t>(side_) * side_ * side_ + 1),
      places_(particles.size()) {
  std::vector<std::uint32_t> cells(particles.size());
#pragma omp parallel for schedule(static)
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const auto [x, y, z] = cell_of(box.wrapped(particles.position[i]));
    cells[i] = (std::min(x, side_ - 1) * side_ + std::min(y, side_ - 1)) * side_ + std::min(z, side_ - 1);
  }
  for (const std::uint32_t cell : cells) ++first_[cell];
  std::partial_sum(first_.begin(), first_.end(), first_.begin());
  for (auto i = static_cast<std::uint32_t>(cells.size()); i-- > 0;) places_[--first_[cells[i]]] = i;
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
