// Spheres in a snapshot: where they are densest, and what lies in them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/particles/periodic_box.hpp"

namespace starling::sim::detail {

/// The box's on periodic axes, and the particles' on open ones.
Box<double> bounds_in(const PeriodicBox& box, const Particles& particles);

/// The centre of mass of a sphere that shrinks about its own (Power et al. 2003, MNRAS 338, 14). Each rank
/// names its own members.
Vector3d shrink_to_centre(std::span<const std::uint32_t> members, const Vector3d& guess,
                          const Particles& particles, const PeriodicBox& box);

/// This rank's particles by coarse cells.
class SphereSearch {
 public:
  struct Found {
    double distance;
    std::uint32_t place;

    auto operator<=>(const Found&) const = default;
  };

  SphereSearch(const Particles& particles, const PeriodicBox& box);

  /// Nearest first.
  [[nodiscard]] std::vector<Found> within(double radius, const Vector3d& centre) const;

  /// The first particle in the cell with the most mass, of all ranks.
  [[nodiscard]] Vector3d in_heaviest_cell() const;
  [[nodiscard]] double cell_diagonal() const { return length(bounds_.high - bounds_.low) / side_; }

 private:
  [[nodiscard]] std::array<int, 3> cell_of(const Vector3d& x) const;
  [[nodiscard]] std::uint32_t number_of_cell(std::size_t particle) const;

  const Particles& particles_;
  PeriodicBox box_;
  Box<double> bounds_;
  int side_;
  std::vector<std::uint32_t> first_;
  std::vector<std::uint32_t> places_;
};

}  // namespace starling::sim::detail
