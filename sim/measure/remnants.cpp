// What holds together after a collision, and how much of that is a disc.
//
// A remnant grows from the particles around the deepest point of the potential. It takes those that are bound
// in its own frame and potential, until it stops changing. Growing, unlike stripping, does not let a second
// body that is leaving count its own gravity as the first one's.
//
// Of a remnant's particles, those that are outside its planet, and whose angular momentum would keep them
// outside on a circular orbit, are its disc (Canup 2004, Icarus 168, 433).
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "sim/materials/catalogue.hpp"
#include "sim/math/phase_point.hpp"
#include "sim/math/sphere.hpp"
#include "sim/measure/measure.hpp"
#include "sim/particles/slices.hpp"
#include "sim/simulation.hpp"

namespace starling::sim::detail {
namespace {

using Members = std::vector<bool>;

struct Totals {
  double count = 0;
  double mass = 0;
  PhasePoint centre = {};
};

template <class Sum, class Term>
Sum sum_over(const Members& members, const Particles& particles, const Term& term) {
  return particles.ranks.in_turn(Sum{}, [&](Sum& sum) {
    for (std::size_t i = 0; i < members.size(); ++i) {
      if (members[i]) sum = sum + term(i);
    }
  });
}

template <class Test>
Members those_that(const Particles& particles, const Test& test) {
  Members members(particles.size());
  for (std::size_t i = 0; i < members.size(); ++i) members[i] = test(i);
  return members;
}

double mass_of(const Members& members, const Particles& particles) {
  return sum_over<double>(members, particles, [&](std::size_t i) { return particles.mass[i]; });
}

double count_of(const Members& members, const Particles& particles) {
  return static_cast<double>(particles.ranks.sum(std::ranges::count(members, true)));
}

Totals totals_of(const Members& members, const Particles& particles) {
  const double mass = mass_of(members, particles);
  const auto moment = sum_over<PhasePoint>(members, particles, [&](std::size_t i) {
    return particles.mass[i] * PhasePoint{particles.position[i], particles.velocity[i]};
  });
  return {count_of(members, particles), mass, (mass > 0 ? 1 / mass : 0) * moment};
}

class RemnantSearch {
 public:
  RemnantSearch(const Subject& subject, std::uint64_t least_members)
      : particles_(subject.particles),
        device_(subject.device),
        least_members_(static_cast<double>(least_members)),
        free_(those_that(particles_, [&](std::size_t i) { return particles_.mass[i] > 0; })) {
    settings_.gravity.constant = subject.settings.gravity.constant;
    // The gas's softening is that of the particles that stand in for it.
    settings_.gravity.softening = subject.settings.gravity.softening;
    settings_.gravity.softening[index_of(ParticleType::halo)] = subject.settings.gravity.softening[index_of(
        types_in(particles_)[index_of(ParticleType::gas)] ? ParticleType::gas : ParticleType::halo)];
  }

  /// None once what is deepest holds too little.
  std::optional<Members> next() {
    const double left = count_of(free_, particles_);
    if (left < least_members_) return std::nullopt;
    const Members seed = nearest_to(deepest_point(), std::max(least_members_, left / 100));
    Members members = seed;
    for (int round = 0; round < 100; ++round) {
      const std::vector<double> potential = potential_of(members);
      const Vector3d drift = totals_of(members, particles_).centre.velocity;
      const Members bound = those_that(particles_, [&](std::size_t i) {
        const Vector3d velocity = particles_.velocity[i] - drift;
        return free_[i] && dot(velocity, velocity) / 2 + potential[i] < 0;
      });
      // A spinning or shaking core is not bound by itself, so the seed stays while the remnant grows about
      // it.
      const bool is_growing = count_of(bound, particles_) > count_of(members, particles_);
      const Members next =
          those_that(particles_, [&](std::size_t i) { return bound[i] || (is_growing && seed[i]); });
      if (!particles_.ranks.any(next != std::exchange(members, next))) break;
      if (count_of(members, particles_) < least_members_) return std::nullopt;
    }
    for (std::size_t i = 0; i < members.size(); ++i) free_[i] = free_[i] && !members[i];
    return members;
  }

 private:
  /// At every particle.
  [[nodiscard]] std::vector<double> potential_of(const Members& members) const {
    Particles points{.type = particles_.type,
                     .id = particles_.id,
                     .mass = particles_.mass,
                     .position = particles_.position,
                     .velocity = std::vector<Vector3d>(particles_.size()),
                     .ranks = particles_.ranks};
    std::ranges::replace(points.type, ParticleType::gas, ParticleType::halo);
    for (std::size_t i = 0; i < members.size(); ++i) points.mass[i] *= members[i] ? 1 : 0;
    return Simulation(points, settings_, device_).snapshot(WithForces::yes).potential;
  }

  [[nodiscard]] Vector3d deepest_point() const {
    struct Point {
      double potential;
      Vector3d position;
    };
    const std::vector<double> potential = potential_of(free_);
    return particles_.ranks
        .in_turn(Point{HUGE_VAL, {}},
                 [&](Point& deepest) {
                   for (std::size_t i = 0; i < free_.size(); ++i) {
                     if (free_[i] && potential[i] < deepest.potential)
                       deepest = {potential[i], particles_.position[i]};
                   }
                 })
        .position;
  }

  [[nodiscard]] Members nearest_to(const Vector3d& centre, double count) const {
    std::vector<double> distances;
    for (std::size_t i = 0; i < free_.size(); ++i) {
      if (free_[i]) distances.push_back(length(particles_.position[i] - centre));
    }
    const double edge = kth_least(std::move(distances), static_cast<std::uint64_t>(count), particles_.ranks);
    return those_that(particles_, [&](std::size_t i) {
      return free_[i] && length(particles_.position[i] - centre) <= edge;
    });
  }

  const Particles& particles_;
  Device device_;
  double least_members_;
  Members free_;
  Settings settings_;
};

/// A row's cells with their names.
using Cells = std::vector<std::pair<std::string, double>>;

/// The share of each material and each component, where there are several.
void add_shares(const Members& members, const Particles& particles, const std::string& prefix, Cells& cells) {
  const double mass = mass_of(members, particles);
  for (const char* const field : {"material", "component"}) {
    const std::set<std::uint64_t> labels = labels_in(particles, field);
    if (labels.size() < 2) continue;
    const auto column = particles.extra.find(field);  // A rank with no particles may lack it.
    for (const std::uint64_t label : labels) {
      const auto own = sum_over<double>(members, particles, [&](std::size_t i) {
        return column->second[i] == static_cast<double>(label) ? particles.mass[i] : 0;
      });
      cells.emplace_back(fmt::format("{}{}_{}", prefix, field, label), mass > 0 ? own / mass : 0);
    }
  }
}

/// `density` is the planet's, or zero to look for no disc.
Cells describe(const Members& members, const Subject& subject, double density) {
  const Particles& particles = subject.particles;
  const auto spin_about = [&](const PhasePoint& centre, std::size_t i) {
    return cross(particles.position[i] - centre.position, particles.velocity[i] - centre.velocity);
  };
  const auto angular_momentum = [&](const Members& part, const PhasePoint& centre) {
    return sum_over<Vector3d>(part, particles,
                              [&](std::size_t i) { return particles.mass[i] * spin_about(centre, i); });
  };
  const Totals all = totals_of(members, particles);
  const auto [position, velocity] = all.centre;
  const Vector3d spin = angular_momentum(members, all.centre);
  Cells cells{{"count", all.count}, {"mass", all.mass}, {"x", position.x},
              {"y", position.y},    {"z", position.z},  {"vx", velocity.x},
              {"vy", velocity.y},   {"vz", velocity.z}, {"angular_momentum", length(spin)}};
  add_shares(members, particles, "", cells);
  if (density == 0) return cells;

  const Vector3d axis = length(spin) > 0 ? 1 / length(spin) * spin : Vector3d{0, 0, 1};
  Totals planet = all;
  Members disc(members.size());
  const auto radius = [&] { return sphere_radius(planet.mass, density); };
  for (int round = 0; round < 20; ++round) {
    const double least_spin = std::sqrt(subject.settings.gravity.constant * planet.mass * radius());
    const Members next = those_that(particles, [&, edge = radius()](std::size_t i) {
      return members[i] && length(particles.position[i] - planet.centre.position) > edge &&
             std::abs(dot(axis, spin_about(planet.centre, i))) > least_spin;
    });
    if (!particles.ranks.any(next != std::exchange(disc, next))) break;
    planet =
        totals_of(those_that(particles, [&](std::size_t i) { return members[i] && !disc[i]; }), particles);
  }
  cells.insert(cells.end(), {{"planet_mass", planet.mass},
                             {"planet_radius", radius()},
                             {"disc_mass", mass_of(disc, particles)},
                             {"disc_angular_momentum", dot(axis, angular_momentum(disc, planet.centre))}});
  add_shares(disc, particles, "disc_", cells);
  return cells;
}

}  // namespace

Table measure_remnants(const Subject& subject, const MeasureOptions& options) {
  require_measurable(Measurement::remnants, subject, options);
  constexpr std::size_t most_remnants = 8;
  constexpr double of_the_earth = 5500;
  const bool has_materials = subject.settings.gas.eos == EquationOfState::materials;
  double density = options.planet_density > 0 ? options.planet_density : has_materials ? of_the_earth : 0;
  if (density > 0) density /= in_si(dimension::density, subject.settings.units);

  Table table;
  for (const auto& [name, value] : describe(Members(subject.particles.size()), subject, density))
    table.names.push_back(name);
  RemnantSearch search(subject, options.least_members);
  double bound = 0;
  for (std::optional<Members> members; table.rows.size() < most_remnants && (members = search.next());) {
    std::vector<double>& row = table.rows.emplace_back();
    for (const auto& [name, value] : describe(*members, subject, density)) row.push_back(value);
    bound += row[1];
  }
  std::ranges::stable_sort(table.rows, std::greater{}, [](const std::vector<double>& row) { return row[1]; });
  const double mass = total_mass(subject.particles);
  table.summary = fmt::format("{} remnants; the largest has {:.4g}% of the mass, and {:.3g}% is in none",
                              table.rows.size(), table.rows.empty() ? 0 : 100 * table.rows.front()[1] / mass,
                              std::max(100 * (1 - bound / mass), 0.0));
  return table;
}

}  // namespace starling::sim::detail
