// Each star explodes once, and shares energy, mass and metals among the gas around it by kernel weight. The
// ejecta move with the star, and what their mixing takes from the motion becomes heat.
//
// A share of the energy is too little to outlast cooling in dense gas. So stochastic feedback (Dalla Vecchia
// & Schaye 2012, MNRAS 426, 140) heats a particle by a large, fixed amount, with the chance that gives its
// share on average.
//
// Heat that reaches gas in mid-step would be lost to the block steps (Durier & Dalla Vecchia 2012, MNRAS 419,
// 465). So a star that is due first wakes the gas around it, to the step that heated gas will need, and
// explodes when all within its radius is active. That gas then gathers its shares, which needs no atomics.
#pragma once

#include "sim/physics/star_formation.hpp"
#include "sim/sph/gas_search.hpp"
#include "sim/time/neighbour_limits.hpp"

namespace starling::sim::detail {

struct Supernovae : Subgrid {
  double energy;  ///< For each unit of a star's mass.
  double heat;    ///< The least that a particle gets, for each unit of its mass. Zero for a dump.
  double returned_mass;
  double metal_yield;
  float wanted_weight;
  float courant;  ///< Times the kernel's width.
  float viscosity;
  bool is_on;  ///< Otherwise stars that come due do nothing.

  Supernovae(const Subgrid& shared, const Settings& settings)
      : Subgrid(shared),
        energy(settings.stars.supernova_energy / (settings.stars.mass_per_supernova * cgs::solar_mass) /
               settings.units.of(dimension::specific_energy)),
        heat(settings.stars.feedback == Feedback::stochastic
                 ? settings.stars.heating / ionised_weight / theta_per_energy(settings)
                 : 0),
        returned_mass(settings.stars.returned_mass),
        metal_yield(settings.stars.metal_yield),
        wanted_weight(gas.kernel.weight_of(settings.gas.neighbours)),
        courant(static_cast<float>(settings.gas.courant) * gas.kernel.width),
        viscosity(static_cast<float>(settings.gas.viscosity)),
        is_on(settings.stars.feedback != Feedback::none) {}

  [[nodiscard]] STARLING_INLINE const TreeArrays& tree() const { return gas.search.tree; }

  [[nodiscard]] STARLING_INLINE float weight_at(Index star, Index i, float radius) const {
    const float q = length(vector_cast<float>(from_to(gas, star, i))) / radius;
    float weight = 0;
    with_shape(gas.kernel.kind, [&](auto shape) STARLING_INLINE_LAMBDA { weight = shape.at(q).w; });
    return maximum(weight, 0.0F);
  }

  /// The Courant step of gas with this physical internal energy.
  [[nodiscard]] STARLING_INLINE float step_when_heated(float h, double hot) const {
    const double a = gas.clock->now.a;
    return courant * h / gas.thermodynamics.at(static_cast<float>(a * a * hot), 1, {}).sound_speed;
  }

  /// After the gas has gathered, for each active particle.
  STARLING_INLINE void spend(Index i) const {
    const ParticleArrays& particles = gas.particles;
    if (particles.type[i] != ParticleType::star || particles.blast[i].weight == 0) return;
    particles.set_mass(i, (1 - returned_mass) * particles.exact_mass[i]);
    particles.supernova_delay[i] = 0;
    particles.blast[i] = {};
  }
};

/// Before the closing kick, which heeds the neighbours' limits. It leaves each star's step in `steps`.
struct AimSupernovae : Supernovae {
  float* steps;

  [[nodiscard]] STARLING_INLINE Demand demand_of(Index node) const {
    if (!tree().node[node].is_leaf()) return {};
    float reach = 0;
    for (Index i = tree().particles[node].first; i < tree().particles[node].end(); ++i) {
      if (comes_due(i)) reach = maximum(reach, waking_reach * first_radius(i, node));
    }
    return reach > 0 ? Demand::of_leaf(tree(), node, reach) : Demand{};
  }

  [[nodiscard]] STARLING_INLINE bool may_enter(const Demand& demand, Gaps gaps, Index source) const {
    return gas.bounds[source].has_gas() && !(gaps.to_box > demand.reach);
  }

  [[nodiscard]] Cargo cargo(bool is_sparse) const {
    Cargo cargo = Cargo::of(tree(), is_sparse);
    cargo.of_nodes.add(tree().box, gas.bounds, tree().level, tree().coasting.is_stirred);
    cargo.of_particles.add_fields({"position", "velocity", "mass", "type", "level", "neighbour_limit"},
                                  gas.particles);
    return cargo;
  }

  template <class Team>
  STARLING_INLINE void operator()(const Team& team, Index leaf) const {
    const ParticleArrays& particles = gas.particles;
    team.share(tree().particles[leaf], [&](Index i) STARLING_INLINE_LAMBDA {
      steps[i] = infinity;
      if (!particles.is_active_star(i) || !(particles.supernova_delay[i] > 0) || !advances()) return;
      const float left = particles.supernova_delay[i] - step_of(i);
      particles.supernova_delay[i] = left > supernova_is_due ? left : is_on ? supernova_is_due : 0;
      if (!is_on) particles.blast[i] = {};
    });
    for_each_in(
        team, tree(), leaf,
        [&](Index i) STARLING_INLINE_LAMBDA {
          return advances() && particles.is_active_star(i) &&
                 particles.supernova_delay[i] == supernova_is_due;
        },
        [&](Index star) STARLING_INLINE_LAMBDA { aim(team, leaf, star); });
  }

 private:
  /// In radii: the gas that may be heated, and its neighbours.
  static constexpr float waking_reach = 2;

  struct Surrounding {
    double weight = 0;
    float most_per_mass = 0;  ///< The largest weight over a particle's mass.
    Index asleep = 0;

    STARLING_INLINE Surrounding operator+(const Surrounding& other) const {
      return {weight + other.weight, maximum(most_per_mass, other.most_per_mass), asleep + other.asleep};
    }
  };

  [[nodiscard]] STARLING_INLINE bool comes_due(Index i) const {
    const float* const delay = gas.particles.supernova_delay;
    return gas.particles.is_active_star(i) && delay[i] > 0 && delay[i] - step_of(i) <= supernova_is_due;
  }

  [[nodiscard]] STARLING_INLINE float first_radius(Index star, Index leaf) const {
    constexpr float least = 1e-7F;
    const float known = gas.particles.blast[star].radius;
    return known > 0 ? known : maximum(tree().node[leaf].radius, least);
  }

  /// Calls at_leaf(node) for the leaves that may have gas within `reach`.
  template <class Team, class AtLeaf>
  STARLING_INLINE void walk_around(const Team& team, Index leaf, Index star, float reach,
                                   const AtLeaf& at_leaf) const {
    const Surroundings near = surroundings_of(gas, leaf, star);
    team.walk(
        tree(),
        [&](Index node) STARLING_INLINE_LAMBDA {
          return gas.bounds[node].has_gas() && near.gap_to(tree(), node) < reach;
        },
        [&](Index node) STARLING_INLINE_LAMBDA {
          at_leaf(node);
          return true;
        });
  }

  template <class Team>
  [[nodiscard]] STARLING_INLINE Surrounding survey(const Team& team, Index leaf, Index star,
                                                   float radius) const {
    const ParticleArrays& particles = gas.particles;
    Surrounding sum;
    walk_around(team, leaf, star, radius, [&](Index node) STARLING_INLINE_LAMBDA {
      team.share(tree().particles[node], [&](Index i) STARLING_INLINE_LAMBDA {
        const float weight = particles.is_gas(i) ? weight_at(star, i, radius) : 0;
        if (weight > 0)
          sum = sum + Surrounding{weight, weight / particles.mass[i], particles.is_active(i) ? 0U : 1U};
      });
    });
    return team.combine(sum, primitives::Sum{});
  }

  /// The shares add up to one whatever the radius is, so a rough one serves. It stays as it is while the star
  /// waits, since the nodes' bounds hold it from the substep before.
  template <class Team>
  STARLING_INLINE void aim(const Team& team, Index leaf, Index star) const {
    const ParticleArrays& particles = gas.particles;
    const float widest = 4 * tree().node[0].radius;
    const float known = particles.blast[star].radius;
    float radius = first_radius(star, leaf);
    Surrounding gas_around = survey(team, leaf, star, radius);
    const bool is_aimed = known > 0 && gas_around.weight > 0;
    constexpr int most_tries = 64;
    for (int tries = 0; !is_aimed && tries < most_tries; ++tries) {
      const float excess = static_cast<float>(gas_around.weight) / wanted_weight;
      if (excess < 1.3F && (excess > 0.7F || radius > widest)) break;
      radius *= minimum(1 / std::cbrt(excess), 2.0F);
      gas_around = survey(team, leaf, star, radius);
    }
    // If another rank's gas was missed, this stage runs again, and must not have stirred the wrong leaves.
    const std::uint32_t* const has_missed = tree().elsewhere.has_missed;
    if (has_missed != nullptr && team.combine(simt::load_relaxed(has_missed), primitives::Max{}) != 0) return;
    const auto at_star = [&](const auto& change) STARLING_INLINE_LAMBDA {
      team.share(tree().particles[leaf], [&](Index i) STARLING_INLINE_LAMBDA {
        if (i == star) change();
      });
    };
    if (gas_around.weight == 0) {  // no gas is left
      at_star([&]() STARLING_INLINE_LAMBDA {
        particles.supernova_delay[star] = particles.blast[star].radius = 0;
      });
      return;
    }

    const double hottest =
        maximum(heat, energy * particles.mass[star] * gas_around.most_per_mass / gas_around.weight);
    // With no energy to give, the gas need only keep step with the star.
    const float step =
        hottest > 0 ? step_when_heated(radius, hottest)
                    : static_cast<float>(gas.clock->duration(gas.clock->step_so_far(particles.level[star])));
    if (particles.neighbour_limit != nullptr) wake(team, leaf, star, waking_reach * radius, step);
    const bool explodes = is_aimed && gas_around.asleep == 0;
    at_star([&]() STARLING_INLINE_LAMBDA {
      steps[star] = step;
      particles.blast[star] = {radius, explodes ? static_cast<float>(gas_around.weight) : 0};
    });
  }

  template <class Team>
  STARLING_INLINE void wake(const Team& team, Index leaf, Index star, float reach, float step) const {
    walk_around(team, leaf, star, reach, [&](Index node) STARLING_INLINE_LAMBDA {
      if (team.leads() && tree().may_coast()) {
        for (Index above = node; above != no_node;) above = stir(tree(), above);
      }
      team.share(tree().particles[node], [&](Index i) STARLING_INLINE_LAMBDA {
        if (gas.particles.is_gas(i) && length(vector_cast<float>(from_to(gas, star, i))) < reach)
          NeighbourLimits{gas.particles.neighbour_limit}.impose(i, step / NeighbourLimits::largest_ratio);
      });
    });
  }
};

/// Each gas particle is changed only by the team of its leaf.
struct GatherSupernovae : Supernovae {
  [[nodiscard]] STARLING_INLINE Demand demand_of(Index node) const {
    return gas.bounds[node].has_gas() ? Demand::of_leaf(tree(), node, 0) : Demand{};
  }

  [[nodiscard]] STARLING_INLINE bool may_enter(const Demand& /*demand*/, Gaps gaps, Index source) const {
    return gaps.to_box < gas.bounds[source].body_reach;
  }

  [[nodiscard]] Cargo cargo(bool is_sparse) const {
    Cargo cargo = Cargo::of(tree(), is_sparse);
    cargo.of_nodes.add(tree().box, gas.bounds);
    cargo.of_particles.add_fields(
        {"position", "velocity", "exact_mass", "type", "level", "origin", "id", "blast"}, gas.particles);
    return cargo;
  }

  template <class Team>
  STARLING_INLINE void operator()(const Team& team, Index leaf) const {
    if (!gas.bounds[leaf].has_gas() || gas.bounds[0].body_reach == 0) return;
    const Range range = tree().particles[leaf];
    team.share(range, [&](Index i) STARLING_INLINE_LAMBDA { accounts[i].supernova_energy = 0; });
    const Surroundings near(tree(), gas.search.box, leaf, tree().box[leaf]);
    team.walk(
        tree(),
        [&](Index node)
            STARLING_INLINE_LAMBDA { return near.gap_to(tree(), node) < gas.bounds[node].body_reach; },
        [&](Index other) STARLING_INLINE_LAMBDA {
          for_each_in(
              team, tree(), other,
              [&](Index i) STARLING_INLINE_LAMBDA {
                return gas.particles.is_active_star(i) && gas.particles.blast[i].weight > 0;
              },
              [&](Index star) STARLING_INLINE_LAMBDA {
                team.share(range, [&](Index i) STARLING_INLINE_LAMBDA {
                  if (gas.is_active_gas(i)) receive(star, i);
                });
              });
          return true;
        });
  }

 private:
  STARLING_INLINE void receive(Index star, Index i) const {
    const ParticleArrays& particles = gas.particles;
    const Blast blast = particles.blast[star];
    // Of the star's mass.
    const double share = particles.exact_mass[star] * weight_at(star, i, blast.radius) / blast.weight;
    if (share == 0) return;
    const Epoch& now = gas.clock->now;
    const double ejecta = returned_mass * share;
    const double mass = particles.exact_mass[i] + ejecta;
    const double kept = particles.exact_mass[i] / mass;
    const Vector3d relative = particles.velocity[star] - particles.velocity[i];
    double gain = energy * share / mass;
    if (gain < heat) gain = draw(i, star) * heat < gain ? heat : 0;

    particles.set_mass(i, mass);
    particles.velocity[i] += (1 - kept) * relative;
    particles.metallicity[i] =
        static_cast<float>(kept * particles.metallicity[i] + metal_yield * share / mass);
    particles.internal_energy[i] =
        kept * (particles.internal_energy[i] + (1 - kept) * dot(relative, relative) / (2 * now.heat)) +
        gain / now.physical_energy();
    accounts[i].supernova_energy += static_cast<float>(mass * gain);
    if (gain == 0) return;
    const float step =
        step_when_heated(particles.smoothing_length[i], particles.internal_energy[i] * now.physical_energy());
    particles.gas_step[i] = minimum(particles.gas_step[i], step);
    tighten(particles.step_bound[i], StepRule::courant, step);
    particles.viscosity_alpha[i] = viscosity;
  }
};

}  // namespace starling::sim::detail
