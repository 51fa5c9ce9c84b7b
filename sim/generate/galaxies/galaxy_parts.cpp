#include "sim/generate/galaxies/galaxy_parts.hpp"

#include <cmath>

namespace starling::sim::detail {
namespace {

PartCounts counts_asked_for(const ModelRequest& request) {
  PartCounts counts = request.galaxy.divide(request.count);
  for (const auto part : each_part_count) {
    if (request.part_counts.*part > 0) counts.*part = request.part_counts.*part;
  }
  return counts;
}

SphereProfile profile_of(const SpheroidShape& shape) {
  return {[shape](double r) { return shape.density(r); }, 3e-5 * shape.scale, shape.radii().back()};
}

}  // namespace

std::vector<Part> galaxy_parts(const ModelRequest& request) {
  const GalaxyShape& shape = request.galaxy;
  const PartCounts counts = counts_asked_for(request);
  std::vector<Part> parts;
  if (shape.halo_mass() > 0) {
    parts.push_back(as_sphere({"halo.", ParticleType::halo, shape.halo.mass, counts.halo},
                              profile_of(shape.halo), shape.halo_kinematics));
  }
  const bool has_own_share = !shape.shares.empty() && shape.gas_share > 0 && shape.gas_share < 1;
  const double of_count =
      has_own_share ? shape.shares[2] / (shape.shares[1] + shape.shares[2]) : shape.gas_share;
  const auto in_gas = static_cast<std::uint64_t>(std::llround(of_count * static_cast<double>(counts.disc)));
  Part& disc = parts.emplace_back(as_disc(
      {.table = "disc.", .type = ParticleType::disc, .count = counts.disc, .gas_count = in_gas}, shape.disc));
  if (has_own_share && in_gas > 0 && in_gas < counts.disc) disc.gas_share = shape.gas_share;
  if (shape.bulge.mass > 0) {
    parts.push_back(as_sphere({"bulge.", ParticleType::bulge, shape.bulge.mass, counts.bulge},
                              profile_of(shape.bulge), shape.bulge_kinematics));
  }
  if (shape.thick_disc.mass > 0) {
    parts.push_back(as_disc({.table = "thick_disc.", .type = ParticleType::star, .count = counts.thick_disc},
                            shape.thick_disc));
  }
  if (request.black_hole > 0) parts.push_back(black_hole(request.black_hole));
  return parts;
}

PerType<double> galaxy_softening(const ModelRequest& request) {
  const GalaxyShape& shape = request.galaxy;
  const PartCounts usual = shape.divide(request.count);
  const auto spacing = [&](std::uint64_t PartCounts::* part) {
    const auto own = static_cast<double>(request.part_counts.*part);
    return own > 0 ? std::cbrt(std::max(static_cast<double>(usual.*part), 1.0) / own) : 1;
  };
  const double disc = 0.3 * shape.disc.thickness * spacing(&PartCounts::disc);
  return {shape.gas_share > 0 ? disc : 0, 0.025 * shape.halo.scale * spacing(&PartCounts::halo), disc,
          0.1 * shape.bulge.scale * spacing(&PartCounts::bulge),
          shape.thick_disc.mass > 0 ? 0.3 * shape.disc.thickness * spacing(&PartCounts::thick_disc) : 0};
}

}  // namespace starling::sim::detail
