#include "sim/generate/equilibrium/part.hpp"

#include <numeric>

namespace starling::sim::detail {

Part as_sphere(Part part, const SphereProfile& profile, const Kinematics& kinematics) {
  // Far finer than the sampler's radii, and from further in, for the sake of smaller parts.
  std::vector<double> radii = geometrically_spaced(1e-3 * profile.inner, profile.outer, 4000);
  radii.front() = 0;
  const Curve mass =
      Curve::of(radii, [&](double r) { return r > 0 ? r * r * profile.density(r) : 0; }).integral();
  part.share_within = Curve::of(radii, [&](double r) { return mass(r) / mass.last(); });
  part.sphere = profile;
  part.kinematics = kinematics;
  return part;
}

Part as_disc(Part part, const DiscShape& shape) {
  std::vector<double> radii = geometrically_spaced(0.01 * shape.thickness, shape.edge(), 400);
  radii.front() = 0;
  const double whole = shape.enclosed_mass(radii.back());
  part.share_within = Curve::of(radii, [&](double r) { return shape.enclosed_mass(r) / whole; });
  part.mass = shape.mass;
  part.disc = shape;
  return part;
}

std::uint64_t count_of(std::span<const Part> parts) {
  return std::accumulate(parts.begin(), parts.end(), std::uint64_t{0},
                         [](std::uint64_t sum, const Part& part) { return sum + part.count; });
}

double mass_of(std::span<const Part> parts) {
  return std::accumulate(parts.begin(), parts.end(), 0.0,
                         [](double sum, const Part& part) { return sum + part.mass; });
}

}  // namespace starling::sim::detail
