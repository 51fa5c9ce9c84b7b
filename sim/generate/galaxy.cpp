#include "sim/generate/galaxy.hpp"

#include <algorithm>
#include <cmath>

#include "sim/generate/rotation.hpp"

namespace starling::sim {
namespace {

Vector3d orient(const Vector3d& a, const Placement& placement) {
  return turned_about_z(turned_about_x(a, placement.inclination), placement.node);
}

}  // namespace

Galaxy::Galaxy(const GalaxyShape& shape, double gravitational_constant)
    : shape_(shape), constant_(gravitational_constant) {
  // Both spheroids differentiate these curves at their own radii, where interpolation must add no error.
  std::vector<double> radii = shape.bulge.radii();
  std::ranges::copy(shape.halo.radii(), std::back_inserter(radii));
  std::ranges::sort(radii);

  const Curve bulge_mass = shape.bulge.enclosed_mass();
  const Curve halo_mass = shape.halo.enclosed_mass();
  round_mass_ = Curve::of(radii, [&](double r) { return bulge_mass(r) + halo_mass(r); });
  total_mass_ = Curve::of(radii, [&](double r) { return round_mass_(r) + shape.disc.enclosed_mass(r); });

  const Curve climb = Curve::of(radii, [&](double r) { return total_mass_(r) / (r * r); }).integral();
  const double depth_at_edge = total_mass_.last() / radii.back();
  depth_ = Curve::of(radii, [&](double r) { return depth_at_edge + climb.last() - climb(r); });
}

void Galaxy::place(Particles& particles, std::size_t first, std::size_t count, std::uint64_t seed,
                   const Placement& placement) const {
  const double speed_unit = std::sqrt(constant_);
  const auto add = [&](const auto& component, ParticleType type, double mass, std::size_t share) {
    const Population population{.first = first, .count = share, .type = type, .mass = mass};
    populate(particles, population, seed, [&](Random& random, std::size_t) {
      const PhasePoint point = component.draw(random);
      return PhasePoint{
          .position = placement.centre.position + orient(point.position, placement),
          .velocity = placement.centre.velocity + speed_unit * orient(point.velocity, placement)};
    });
    first += share;
  };
  const std::size_t in_bulge = shape_.bulge.mass > 0 ? count / 10 : 0;
  const std::size_t in_halo = shape_.halo.mass > 0 ? count - (count / 2) - in_bulge : 0;
  add(Spheroid(shape_.halo, total_mass_, depth_), ParticleType::halo, shape_.halo.mass, in_halo);
  add(Disc(shape_.disc, round_mass_), ParticleType::disc, shape_.disc.mass, count - in_halo - in_bulge);
  add(Spheroid(shape_.bulge, total_mass_, depth_), ParticleType::bulge, shape_.bulge.mass, in_bulge);
}

}  // namespace starling::sim
