#include "sim/generate/galaxies/galaxy.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sim/math/rotation.hpp"
#include "sim/particles/allocate.hpp"

namespace starling::sim {
namespace {

struct GasDisc {
  const Disc* stars;
  double sound_speed;

  PhasePoint draw(Random& random) const { return stars->gas_at(stars->draw(random).position, sound_speed); }
};

Vector3d orient(const Vector3d& a, const Placement& placement) {
  return turned_about_z(turned_about_x(a, placement.inclination), placement.node);
}

}  // namespace

GalaxyShape GalaxyShape::scaled(double mass, double length) const {
  GalaxyShape shape = *this;
  for (double* part : {&shape.disc.mass, &shape.bulge.mass, &shape.halo.mass}) *part *= mass;
  for (double* part : {&shape.disc.scale, &shape.disc.thickness, &shape.bulge.scale, &shape.halo.scale})
    *part *= length;
  return shape;
}

PartCounts GalaxyShape::divide(std::uint64_t count) const {
  const auto asked_for = [&](std::size_t part) {
    return static_cast<std::uint64_t>(static_cast<double>(count) * shares.at(part) /
                                      std::reduce(shares.begin(), shares.end()));
  };
  // A part with no particle would lose its mass, so each leaves room for those after it.
  const auto fitted = [&](std::uint64_t wanted, std::uint64_t others) {
    return count > others ? std::clamp<std::uint64_t>(wanted, 1, count - others) : 0;
  };
  const std::uint64_t discs = thick_disc.mass > 0 ? 2 : 1;
  const std::uint64_t in_bulge = !(bulge.mass > 0) ? 0
                                                   : fitted(shares.empty() ? count / 10 : asked_for(3),
                                                            discs + (halo_mass() > 0 ? 1 : 0));
  const std::uint64_t in_halo =
      !(halo_mass() > 0)
          ? 0
          : fitted(shares.empty() ? count - (count / 2) - in_bulge : asked_for(0), discs + in_bulge);
  const std::uint64_t in_discs = count - in_halo - in_bulge;
  auto in_thick_disc = static_cast<std::uint64_t>(
      std::ceil(static_cast<double>(in_discs) * thick_disc.mass / (disc.mass + thick_disc.mass)));
  if (in_thick_disc == in_discs && in_discs > 1 && disc.mass > 0) --in_thick_disc;
  return {in_halo, in_discs - in_thick_disc, in_bulge, in_thick_disc};
}

Galaxy::Galaxy(const GalaxyShape& shape, double gravitational_constant, const GasSettings& gas)
    : shape_(shape),
      constant_(gravitational_constant),
      sound_speed_(starting_sound_speed(gas)),
      gas_energy_(sound_speed_ * sound_speed_ / (gas.gamma - 1)) {
  shape_.halo.mass = shape.halo_mass();
  // Both spheroids differentiate these curves at their own radii, where interpolation must add no error.
  std::vector<double> radii = shape.bulge.radii();
  std::ranges::copy(shape.halo.radii(), std::back_inserter(radii));
  std::ranges::sort(radii);
  edge_ = radii.back();

  const Curve bulge_mass = shape.bulge.enclosed_mass();
  const Curve halo_mass = shape_.halo.enclosed_mass();
  round_mass_ = Curve::of(radii, [&](double r) { return bulge_mass(r) + halo_mass(r); });
  total_mass_ = Curve::of(radii, [&](double r) { return round_mass_(r) + shape.disc.enclosed_mass(r); });

  const Curve rise = Curve::of(radii, [&](double r) { return total_mass_(r) / (r * r); }).integral();
  const double depth_at_edge = total_mass_.last() / edge_;
  depth_ = Curve::of(radii, [&](double r) { return depth_at_edge + rise.last() - rise(r); });
}

Curve Galaxy::share_within() const {
  return Curve::of(evenly_spaced(0, edge_, 1024),
                   [&](double r) { return total_mass_(r) / total_mass_.last(); });
}

Particles Galaxy::allocate(std::size_t count, const detail::Communicator& ranks) const {
  return allocate_particles(count, shape_.gas_share > 0 ? WithGas::yes : WithGas::no, ranks);
}

void Galaxy::place(Particles& particles, std::size_t first, std::size_t count, std::uint64_t seed,
                   const Placement& placement) const {
  const double speed_unit = std::sqrt(constant_);
  const auto add = [&](const auto& component, ParticleType type, double mass, std::size_t share) {
    const Population population{
        .first = first, .count = share, .type = type, .mass = mass, .internal_energy = gas_energy_};
    populate(particles, population, seed, [&](Random& random, std::size_t) {
      const PhasePoint point = component.draw(random);
      return PhasePoint{
          .position = placement.centre.position + orient(point.position, placement),
          .velocity = placement.centre.velocity + speed_unit * orient(point.velocity, placement)};
    });
    first += share;
  };
  const PartCounts counts = shape_.divide(count);
  add(Spheroid(shape_.halo, total_mass_, depth_), ParticleType::halo, shape_.halo.mass, counts.halo);
  const std::size_t in_disc = counts.disc;
  const auto in_gas = static_cast<std::size_t>(std::llround(shape_.gas_share * static_cast<double>(in_disc)));
  const double share = in_disc > 0 ? static_cast<double>(in_gas) / static_cast<double>(in_disc) : 0;
  const Disc disc(shape_.disc, round_mass_);
  add(disc, ParticleType::disc, (1 - share) * shape_.disc.mass, in_disc - in_gas);
  add(GasDisc{&disc, sound_speed_ / speed_unit}, ParticleType::gas, share * shape_.disc.mass, in_gas);
  add(Spheroid(shape_.bulge, total_mass_, depth_), ParticleType::bulge, shape_.bulge.mass, counts.bulge);
}

}  // namespace starling::sim
