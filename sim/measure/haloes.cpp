#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <tuple>
#include <utility>

#include "sim/measure/kernels.hpp"
#include "sim/measure/measure.hpp"
#include "sim/measure/spheres.hpp"
#include "sim/particles/types.hpp"
#include "sim/time/expansion.hpp"

namespace starling::sim::detail {
namespace {

/// By falling count of dark members, and then by least ID.
Haloes in_order(const Groups& groups, const Particles& particles, std::size_t most) {
  struct Ranked {
    std::span<const std::uint32_t> members;
    std::size_t dark = 0;
    std::uint64_t least_id = UINT64_MAX;
  };
  std::vector<Ranked> ranked;
  ranked.reserve(groups.sizes.size());
  for (std::size_t first = 0; const std::uint32_t size : groups.sizes)
    ranked.push_back({std::span(groups.members).subspan(std::exchange(first, first + size), size)});
#pragma omp parallel for schedule(dynamic, 64)
  for (Ranked& halo : ranked) {
    for (const std::uint32_t i : halo.members) {
      if (particles.type[i] != ParticleType::halo) continue;
      ++halo.dark;
      halo.least_id = std::min(halo.least_id, particles.id[i]);
    }
  }
  std::ranges::sort(ranked, [](const Ranked& a, const Ranked& b) {
    return std::tuple(b.dark, a.least_id, a.members[0]) < std::tuple(a.dark, b.least_id, b.members[0]);
  });
  ranked.resize(std::min(ranked.size(), most));
  Haloes haloes{.table = {}, .members = {}, .first = {0}};
  haloes.members.reserve(groups.members.size());
  for (const Ranked& halo : ranked) {
    haloes.members.insert(haloes.members.end(), halo.members.begin(), halo.members.end());
    haloes.first.push_back(haloes.members.size());
  }
  return haloes;
}

double sphere_radius(double mass, double density) {
  return std::cbrt(3 * mass / (4 * std::numbers::pi * density));
}

/// The mass within the first radius, from the tenth particle on, at which the mean density falls to this.
/// Zero if there is none so dense, and nothing if that may lie beyond `reach`.
std::optional<double> spherical_mass(std::span<const SphereSearch::Found> found, double reach,
                                     const Particles& particles, double density) {
  const double per_cubed_radius = 4 * std::numbers::pi / 3 * density;
  double mass = 0;
  double dense_mass = 0;
  int count = 0;
  for (const auto [distance, i] : found) {
    mass += particles.mass[i];
    const bool is_dense = per_cubed_radius * distance * distance * distance <= mass;
    if (++count > 10 && !is_dense) return dense_mass;
    if (is_dense) dense_mass = mass;
  }
  return sphere_radius(mass, density) < reach ? std::optional(dense_mass) : std::nullopt;
}

/// Adds a mass and a radius for each density. `guess` is about the mass.
void add_spheres(std::vector<double>& row, const SphereSearch& search, const Particles& particles,
                 const Vector3d& centre, const std::array<double, 2>& densities, double guess) {
  double reach = 0;
  std::vector<SphereSearch::Found> found;
  for (const double density : densities) {
    std::optional<double> mass = spherical_mass(found, reach, particles, density);
    if (density <= 0 || guess <= 0) mass = density > 0 ? 0 : NAN;
    while (!mass) {
      reach = std::max(1.5 * reach, 1.1 * sphere_radius(guess, density));
      found = search.within(reach, centre);
      mass = spherical_mass(found, reach, particles, density);
    }
    row.insert(row.end(), {*mass, sphere_radius(*mass, density)});
  }
}

/// Fills the table. `mean` and `critical` are densities; zero where there is none.
void describe(Haloes& haloes, const Subject& subject, double mean, double critical) {
  const Particles& particles = subject.particles;
  const PeriodicBox box = PeriodicBox::from(subject.settings.box);
  const SphereSearch search(particles, box);
  haloes.table.names = {"count",      "mass",     "x",        "y",        "z",     "vx",    "vy",    "vz",
                        "total_mass", "centre_x", "centre_y", "centre_z", "m200m", "r200m", "m200c", "r200c"};
  haloes.table.rows.resize(haloes.first.size() - 1);
#pragma omp parallel for schedule(dynamic)
  for (std::size_t halo = 0; halo < haloes.table.rows.size(); ++halo) {
    std::vector<std::uint32_t> dark;
    double total = 0;
    for (std::size_t place = haloes.first[halo]; place < haloes.first[halo + 1]; ++place) {
      const std::uint32_t i = haloes.members[place];
      total += particles.mass[i];
      if (particles.type[i] == ParticleType::halo) dark.push_back(i);
    }
    const Vector3d anchor = box.wrapped(particles.position[dark.front()]);
    double mass = 0;
    Vector3d moment{};
    Vector3d momentum{};
    for (const std::uint32_t i : dark) {
      mass += particles.mass[i];
      moment += particles.mass[i] * box.nearest(box.wrapped(particles.position[i]) - anchor);
      momentum += particles.mass[i] * particles.velocity[i];
    }
    const double per_mass = mass > 0 ? 1 / mass : 0;
    const Vector3d x = box.wrapped(anchor + per_mass * moment);
    const Vector3d v = std::sqrt(subject.scale_factor()) * per_mass * momentum;
    const Vector3d centre = shrink_to_centre(dark, x, particles, box);
    std::vector<double>& row = haloes.table.rows[halo];
    row = {static_cast<double>(dark.size()),
           mass,
           x.x,
           x.y,
           x.z,
           v.x,
           v.y,
           v.z,
           total,
           centre.x,
           centre.y,
           centre.z};
    add_spheres(row, search, particles, centre, {200 * mean, 200 * critical}, total);
  }
}

}  // namespace

Haloes find_haloes(const Subject& subject, const MeasureOptions& options) {
  require_measurable(Measurement::haloes, subject);
  const Particles& particles = subject.particles;
  const PerType<double> masses = mass_by_type(particles);
  const double mass = std::reduce(masses.begin(), masses.end());
  const auto linked = static_cast<std::size_t>(std::ranges::count(particles.type, ParticleType::halo));
  const PeriodicBox box = PeriodicBox::from(subject.settings.box);
  const Box<double> bounds = bounds_of(particles.position, box);
  const auto [x, y, z] = bounds.high - bounds.low;

  // A zoom's fine particles fill only their share of the box. Its coarse ones have the other dark types.
  const double dark = mass - masses[index_of(ParticleType::gas)] - masses[index_of(ParticleType::star)];
  const double share = subject.is_comoving ? masses[index_of(ParticleType::halo)] / dark : 1;
  const double link = options.linking_length * std::cbrt(share * x * y * z / static_cast<double>(linked));
  const LinkGrid grid = LinkGrid::over(bounds, box, link);
  Haloes haloes = in_order(make_measure_kernels(subject.device, particles.position)
                               ->find_groups(particles.type, grid, options.least_members),
                           particles, options.most_haloes);

  const double mean = box.volume() > 0 ? mass / box.volume() : 0;
  const CosmologySettings& cosmology = subject.settings.cosmology;
  const double a = subject.scale_factor();
  describe(haloes, subject, mean,
           cosmology.expands()
               ? mean / cosmology.omega_matter * a * std::pow(a * Expansion{cosmology}.relative_rate(a), 2)
               : 0);
  haloes.table.summary =
      fmt::format("{} haloes of at least {} dark particles, linked within {:.6g}{}", haloes.table.rows.size(),
                  options.least_members, link, mean > 0 ? "" : ", by the volume that the particles span");
  return haloes;
}

}  // namespace starling::sim::detail
