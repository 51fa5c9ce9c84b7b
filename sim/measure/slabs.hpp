// Shares space out among the ranks in slabs of x, with about as many particles in each, and gives each rank
// copies of those in and around its own.
#pragma once

#include "sim/particles/periodic_box.hpp"
#include "sim/particles/slices.hpp"

namespace starling::sim::detail {

class Slabs {
 public:
  Slabs(const Particles& particles, const PeriodicBox& box, const Box<double>& bounds);

  /// Each rank asks for all within its own margin of its slab.
  [[nodiscard]] Shuffle fetch_within(double margin) const;

  [[nodiscard]] bool owns(const Vector3d& point) const { return slabs_.own().holds(layer_of(point)); }
  /// The least margin that brings all within `radius` of the point.
  [[nodiscard]] double margin_for(const Vector3d& point, double radius) const;

 private:
  static constexpr std::size_t layers = 1U << 16U;  ///< A slab is a whole number of these.

  [[nodiscard]] std::size_t layer_of(const Vector3d& point) const;
  /// From the slab's nearest layer.
  [[nodiscard]] double distance_of(std::size_t layer, unsigned rank) const;

  const Particles& particles_;
  PeriodicBox box_;
  double start_;
  double thickness_;  ///< Of a layer.
  Slices slabs_;
};

}  // namespace starling::sim::detail
