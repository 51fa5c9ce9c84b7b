#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

#include "sim/math/sphere.hpp"
#include "sim/measure/kernels.hpp"
#include "sim/measure/measure.hpp"
#include "sim/measure/slabs.hpp"
#include "sim/measure/spheres.hpp"
#include "sim/particles/types.hpp"
#include "sim/time/expansion.hpp"

namespace starling::sim::detail {
namespace {

constexpr std::array columns{"count", "mass",  "x",          "y",        "z",        "vx",
                             "vy",    "vz",    "total_mass", "centre_x", "centre_y", "centre_z",
                             "m200m", "r200m", "m200c",      "r200c"};

/// By falling count of dark members, and then by least ID. Among slabs, a halo is that of the rank which
/// owns its first dark member.
Haloes in_order(const Groups& groups, const Particles& particles, std::size_t most, const Slabs* slabs) {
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
  std::erase_if(ranked, [&](const Ranked& halo) {
    const auto is_dark = [&](std::uint32_t i) { return particles.type[i] == ParticleType::halo; };
    return slabs != nullptr && !slabs->owns(particles.position[*std::ranges::find_if(halo.members, is_dark)]);
  });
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

/// The mass within the first radius, from the tenth particle on, at which the mean density falls to this.
/// Zero if there is none so dense, and nothing if that may lie beyond `reach`.
std::optional<double> spherical_mass(std::span<const SphereSearch::Found> found, double reach,
                                     const Particles& particles, double density) {
  const double per_cubed_radius = unit_sphere_volume * density;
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

/// Adds a mass and a radius for each density. `guess` is about the mass. Returns how far it has looked.
double add_spheres(std::vector<double>& row, const SphereSearch& search, const Particles& particles,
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
  return reach;
}

/// Fills the table. `mean` and `critical` are densities; zero where there is none. Returns the margin of the
/// slab within which nothing may be missing.
double describe(Haloes& haloes, const Subject& subject, double mean, double critical, const Slabs* slabs) {
  const Particles& particles = subject.particles;
  const PeriodicBox box = PeriodicBox::from(subject.settings.box);
  const SphereSearch search(particles, box);
  double margin = 0;
  haloes.table.rows.resize(haloes.first.size() - 1);
#pragma omp parallel for schedule(dynamic) reduction(max : margin)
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
    const double reach = add_spheres(row, search, particles, centre, {200 * mean, 200 * critical}, total);
    if (slabs != nullptr) margin = std::max(margin, slabs->margin_for(centre, reach));
  }
  return margin;
}

/// What all the particles decide.
struct Finder {
  const MeasureOptions& options;
  LinkGrid grid;
  double mean;
  double critical;

  [[nodiscard]] Haloes link(const Subject& subject, const Slabs* slabs) const {
    const Particles& particles = subject.particles;
    const bool has_dark = types_in(particles)[index_of(ParticleType::halo)];
    return in_order(has_dark ? make_measure_kernels(subject.device, particles.position)
                                   ->find_groups(particles.type, grid, options.least_members)
                             : Groups{},
                    particles, options.most_haloes, slabs);
  }

  [[nodiscard]] Haloes find_alone(const Subject& subject) const {
    Haloes haloes = link(subject, nullptr);
    describe(haloes, subject, mean, critical, nullptr);
    return haloes;
  }

  /// Each rank works as if alone on its slab and a margin, which grows until it holds all that its haloes
  /// depend on. It starts so wide that a chain which crosses it is long enough to be a halo.
  [[nodiscard]] Haloes find_in_slabs(const Subject& subject, const Box<double>& bounds) const {
    const Particles& all = subject.particles;
    const Slabs slabs(all, grid.box, bounds);
    double margin = static_cast<double>(options.least_members + 2) * grid.link;
    for (;;) {
      Particles near{all.time, all.step, all.type, all.id, all.mass, all.position, all.velocity};
      near.ranks = all.ranks;
      carry_particles(slabs.fetch_within(margin), near);
      near.ranks = {};
      const Subject slab{near, subject.settings, subject.is_comoving, subject.device};
      Haloes own = link(slab, &slabs);
      double needed = describe(own, slab, mean, critical, &slabs);
      // Gas joins the nearest dark particle, which may lie a link beyond it.
      for (const std::uint32_t i : own.members)
        needed = std::max(needed, slabs.margin_for(near.position[i], 2 * grid.link));
      if (!all.ranks.any(needed > margin)) return joined(own, near, all.ranks);
      if (needed > margin) margin = 2 * needed;
    }
  }

  [[nodiscard]] Haloes joined(const Haloes& own, const Particles& near, const Communicator& ranks) const {
    struct Entry {
      std::array<double, columns.size()> row;
      std::uint64_t least_id = UINT64_MAX;
    };
    std::vector<Entry> entries(own.table.rows.size());
    for (std::size_t halo = 0; halo < entries.size(); ++halo) {
      std::ranges::copy(own.table.rows[halo], entries[halo].row.begin());
      for (std::size_t place = own.first[halo]; place < own.first[halo + 1]; ++place) {
        if (const std::uint32_t i = own.members[place]; near.type[i] == ParticleType::halo)
          entries[halo].least_id = std::min(entries[halo].least_id, near.id[i]);
      }
    }
    entries = ranks.joined_on_first(entries);
    std::ranges::stable_sort(entries, {},
                             [](const Entry& entry) { return std::pair{-entry.row[0], entry.least_id}; });
    Haloes haloes{};
    for (const Entry& entry : std::span(entries).first(std::min(entries.size(), options.most_haloes)))
      haloes.table.rows.emplace_back(entry.row.begin(), entry.row.end());
    return haloes;
  }
};

}  // namespace

Haloes find_haloes(const Subject& subject, const MeasureOptions& options) {
  require_measurable(Measurement::haloes, subject);
  const Particles& particles = subject.particles;
  const PerType<double> masses = mass_by_type(particles);
  const double mass = std::reduce(masses.begin(), masses.end());
  const std::uint64_t linked = count_by_type(particles)[index_of(ParticleType::halo)];
  const PeriodicBox box = PeriodicBox::from(subject.settings.box);
  const Box<double> bounds = bounds_in(box, particles);
  const auto [x, y, z] = bounds.high - bounds.low;

  // A zoom's fine particles fill only their share of the box. Its coarse ones have the other dark types.
  const double dark = mass - masses[index_of(ParticleType::gas)] - masses[index_of(ParticleType::star)];
  const double share = subject.is_comoving ? masses[index_of(ParticleType::halo)] / dark : 1;
  const double link = options.linking_length * std::cbrt(share * x * y * z / static_cast<double>(linked));

  const double mean = box.volume() > 0 ? mass / box.volume() : 0;
  const CosmologySettings& cosmology = subject.settings.cosmology;
  const double a = subject.scale_factor();
  const Finder finder{options, LinkGrid::over(bounds, box, link), mean,
                      cosmology.expands() ? mean / cosmology.omega_matter * a *
                                                std::pow(a * Expansion{cosmology}.relative_rate(a), 2)
                                          : 0};
  Haloes haloes =
      particles.ranks.is_alone() ? finder.find_alone(subject) : finder.find_in_slabs(subject, bounds);
  haloes.table.names.assign(columns.begin(), columns.end());
  haloes.table.summary =
      fmt::format("{} haloes of at least {} dark particles, linked within {:.6g}{}", haloes.table.rows.size(),
                  options.least_members, link, mean > 0 ? "" : ", by the volume that the particles span");
  return haloes;
}

}  // namespace starling::sim::detail
