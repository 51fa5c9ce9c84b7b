#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "sim/measure/kernels.hpp"
#include "sim/measure/measure.hpp"
#include "sim/measure/spheres.hpp"
#include "sim/particles/types.hpp"
#include "sim/time/expansion.hpp"

namespace starling::sim::detail {
namespace {

LinkGrid grid_for(const Box<double>& bounds, const PeriodicBox& box, double link) {
  LinkGrid grid{box, bounds.low, {}, {}, link};
  const double widest = link / std::numbers::sqrt3 * (1 - 1e-9);
  const auto lay = [&](double Vector3d::* axis) {
    const double period = box.period.*axis;
    const double cells = std::ceil((bounds.high.*axis - bounds.low.*axis) / widest) + (period > 0 ? 0 : 7);
    if (!(cells >= 7 && cells <= 0x1p21))
      throw std::runtime_error(
          fmt::format("a linking length of {:g} must be from a millionth to a quarter of the box", link));
    grid.cells_per_length.*axis = period > 0 ? cells / period : 1 / widest;
    return static_cast<int>(cells);
  };
  grid.cells = {lay(&Vector3d::x), lay(&Vector3d::y), lay(&Vector3d::z)};
  return grid;
}

/// The group of each particle, named by a number below `linked`.
std::vector<std::uint32_t> groups_of(const Subject& subject, const LinkGrid& grid, std::size_t linked) {
  const Particles& particles = subject.particles;
  const std::unique_ptr<MeasureKernels> kernels = make_measure_kernels(subject.device);
  if (linked == particles.size()) return kernels->find_friends(particles.position, linked, grid);
  std::vector<std::size_t> places(particles.size());
  std::vector<Vector3d> positions(particles.size());
  std::array<std::size_t, 2> next{0, linked};
  for (std::size_t i = 0; i < particles.size(); ++i) {
    places[i] = next[particles.type[i] == ParticleType::halo ? 0 : 1]++;
    positions[places[i]] = particles.position[i];
  }
  const std::vector<std::uint32_t> found = kernels->find_friends(positions, linked, grid);
  std::vector<std::uint32_t> groups(particles.size());
  std::ranges::transform(places, groups.begin(), [&](std::size_t place) { return found[place]; });
  return groups;
}

Haloes list_members(const std::vector<std::uint32_t>& groups, const Particles& particles,
                    std::uint64_t least_members) {
  std::vector<std::uint32_t> slot(
      groups.size());  // first each group's count, and then its place among the kept
  for (std::size_t i = 0; i < groups.size(); ++i) {
    if (particles.type[i] == ParticleType::halo) ++slot[groups[i]];
  }
  struct Kept {
    std::uint32_t count;
    std::uint64_t least_id = UINT64_MAX;
    std::vector<std::uint32_t> members = {};
  };
  std::vector<Kept> kept;
  for (std::uint32_t& count : slot) {
    const bool is_kept = count > 0 && count >= least_members;
    if (is_kept) kept.push_back({count});
    count = is_kept ? static_cast<std::uint32_t>(kept.size() - 1) : no_group;
  }
  for (std::uint32_t i = 0; i < groups.size(); ++i) {
    if (groups[i] == no_group || slot[groups[i]] == no_group) continue;
    Kept& halo = kept[slot[groups[i]]];
    halo.members.push_back(i);
    if (particles.type[i] == ParticleType::halo) halo.least_id = std::min(halo.least_id, particles.id[i]);
  }
  std::ranges::stable_sort(kept, [](const Kept& a, const Kept& b) {
    return std::pair(b.count, a.least_id) < std::pair(a.count, b.least_id);
  });
  Haloes haloes{.table = {}, .members = {}, .first = {0}};
  for (const Kept& halo : kept) {
    haloes.members.insert(haloes.members.end(), halo.members.begin(), halo.members.end());
    haloes.first.push_back(haloes.members.size());
  }
  return haloes;
}

double sphere_radius(double mass, double density) {
  return std::cbrt(3 * mass / (4 * std::numbers::pi * density));
}

/// The mass within the first radius, from the tenth particle on, at which the mean density falls to this.
/// Zero if there is none so dense. `guess` is about as much.
double spherical_mass(const SphereSearch& search, const Particles& particles, const Vector3d& centre,
                      double density, double guess) {
  double reach = 1.2 * sphere_radius(guess, density);
  while (reach > 0) {
    double mass = 0;
    double dense_mass = 0;
    int count = 0;
    for (const auto [distance, i] : search.within(reach, centre)) {
      mass += particles.mass[i];
      const bool is_dense = distance <= sphere_radius(mass, density);
      if (++count > 10 && !is_dense) return dense_mass;
      if (is_dense) dense_mass = mass;
    }
    if (sphere_radius(mass, density) < reach) return dense_mass;
    reach *= 1.5;
  }
  return 0;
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
    for (const double density : {200 * mean, 200 * critical}) {
      const double inside = density > 0 ? spherical_mass(search, particles, centre, density, total) : NAN;
      row.insert(row.end(), {inside, sphere_radius(inside, density)});
    }
  }
}

}  // namespace

Haloes find_haloes(const Subject& subject, const MeasureOptions& options) {
  require_measurable(Measurement::haloes, subject);
  const Particles& particles = subject.particles;
  PerType<double> masses{};
  for (std::size_t i = 0; i < particles.size(); ++i) masses[index_of(particles.type[i])] += particles.mass[i];
  const double mass = std::reduce(masses.begin(), masses.end());
  const auto linked = static_cast<std::size_t>(std::ranges::count(particles.type, ParticleType::halo));
  const PeriodicBox box = PeriodicBox::from(subject.settings.box);
  const Box<double> bounds = bounds_of(particles.position, box);
  const auto [x, y, z] = bounds.high - bounds.low;

  // A zoom's fine particles fill only their share of the box. Its coarse ones have the other dark types.
  const double dark = mass - masses[index_of(ParticleType::gas)] - masses[index_of(ParticleType::star)];
  const double share = subject.is_comoving ? masses[index_of(ParticleType::halo)] / dark : 1;
  const double link = options.linking_length * std::cbrt(share * x * y * z / static_cast<double>(linked));
  Haloes haloes =
      list_members(groups_of(subject, grid_for(bounds, box, link), linked), particles, options.least_members);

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
