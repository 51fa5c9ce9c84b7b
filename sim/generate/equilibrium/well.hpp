// The gravity about one centre, as particles of each type feel it. G is 1.
#pragma once

#include <functional>
#include <vector>

#include "sim/generate/equilibrium/part.hpp"
#include "sim/particles/types.hpp"

namespace starling::sim::detail {

struct Well {
  std::vector<Part> sources = {};  ///< Discs lie in the xy plane.
  /// The acceleration of the external fields at an offset from the centre. Empty for none.
  std::function<Vector3d(const Vector3d&)> field = {};
  PerType<double> softening = {};

  /// The inward pull, averaged over the sphere of that radius.
  [[nodiscard]] double pull(double radius, ParticleType type) const;

  /// Minus Clausius's virial for unit mass of the part, which in equilibrium is its mean squared speed.
  [[nodiscard]] double virial(const Part& part) const;

  /// The field's outward and upward acceleration, as x and z, averaged around a ring and its mirror image.
  [[nodiscard]] Vector3d field_on_ring(double radius, double height) const;

  /// Of the spline between two types of particle.
  [[nodiscard]] double kernel_radius(ParticleType a, ParticleType b) const;
};

}  // namespace starling::sim::detail
