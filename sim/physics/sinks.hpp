// Sink particles (Bate, Bonnell & Price 1995, MNRAS 277, 362) form where dense gas collapses, and swallow the
// gas that falls within their radius. A sink takes every substep and swallows only active gas, so both are at
// the same time. It takes over the gas's mass, momentum and force, and moves to their common centre of mass.
//
// Sinks are few and their food is much, so the gas looks for its sink. A first search decides each active
// particle's fate and changes nothing else; a second carries the fates out.
#pragma once

#include "sim/sph/gas_search.hpp"
#include "sim/stages/stage.hpp"

namespace starling::sim::detail {

struct Fates {
  static constexpr Index stays = ~Index{0};
  static constexpr Index becomes_sink = stays - 1;

  Index* of_particle;  ///< In the active leaves: one of the above, or the origin of the sink that claims it.
  std::uint32_t* is_spared;  ///< The same particles'. A sink that is itself swallowed spares its food.
  bool* is_eaten_from;       ///< Of the active leaves.
};

struct Sinks {
  GasArrays gas;
  Fates fates;
  float least_density;
  bool merge;

  /// What both searches read.
  static Stage& declare(Stage& stage) {
    return stage.reads({"external", "sink_radius", "origin"})
        .reads(GasArrays::for_prediction())
        .reads({"gas sources", "gas bounds", "active leaves"})
        .needs_other_ranks();
  }

  [[nodiscard]] STARLING_INLINE const TreeArrays& tree() const { return gas.search.tree; }
};

struct DecideFates : Sinks {
  [[nodiscard]] STARLING_INLINE Demand demand_of(Index node) const {
    const bool is_dense = least_density > 0 && gas.bounds[node].density >= least_density;
    return Demand::of_leaf(tree(), node, is_dense ? 2 * gas.sink_radius : 0);
  }

  [[nodiscard]] STARLING_INLINE bool may_enter(const Demand& demand, Gaps gaps, Index source) const {
    return gaps.to_box < maximum(demand.reach, gas.bounds[source].body_reach);
  }

  [[nodiscard]] Cargo cargo(bool is_sparse) const {
    Cargo cargo = gas.cargo(is_sparse);
    cargo.of_nodes.add(gas.bounds);
    cargo.of_particles.add(gas.thermal).add_fields({"origin", "sink_radius"}, gas.particles);
    if (!is_sparse)
      cargo.of_particles.add_fields({"position", "velocity", "mass", "type", "level", "density"},
                                    gas.particles);
    return cargo;
  }

  template <class Team>
  STARLING_INLINE void operator()(const Team& team, Index leaf) const {
    const ParticleArrays& particles = gas.particles;
    const Range range = tree().particles[leaf];
    team.share(range, [&](Index i) STARLING_INLINE_LAMBDA { fates.of_particle[i] = Fates::stays; });

    const Surroundings near(tree(), gas.search.box, leaf, tree().box[leaf]);
    Index is_eaten_from = 0;
    team.walk(
        tree(),
        [&](Index node)
            STARLING_INLINE_LAMBDA { return near.gap_to(tree(), node) < gas.bounds[node].body_reach; },
        [&](Index other) STARLING_INLINE_LAMBDA {
          for_each_in(
              team, tree(), other,
              [&](Index i) STARLING_INLINE_LAMBDA { return particles.type[i] == ParticleType::sink; },
              [&](Index sink) STARLING_INLINE_LAMBDA {
                team.share(range,
                           [&](Index i) STARLING_INLINE_LAMBDA { is_eaten_from |= claim(sink, i) ? 1 : 0; });
              });
          return true;
        });
    is_eaten_from = team.combine(is_eaten_from, primitives::Max{});
    if (team.leads()) fates.is_eaten_from[leaf] = is_eaten_from != 0;
    // Until here a fate is a slot, which means nothing to another rank.
    team.share(range, [&](Index i) STARLING_INLINE_LAMBDA {
      if (fates.of_particle[i] != Fates::stays) fates.of_particle[i] = particles.origin[fates.of_particle[i]];
      fates.is_spared[i] = 1;
    });

    if (least_density == 0 || gas.bounds[leaf].density < least_density) return;
    for_each_in(
        team, tree(), leaf, [&](Index i) STARLING_INLINE_LAMBDA { return may_collapse(i, range); },
        [&](Index candidate) STARLING_INLINE_LAMBDA {
          if (!is_peak(team, leaf, candidate) || !is_bound(team, leaf, candidate)) return;
          team.share(range, [&](Index i) STARLING_INLINE_LAMBDA {
            if (i == candidate) fates.of_particle[i] = Fates::becomes_sink;
          });
        });
  }

 private:
  /// Gas is taken if it is well inside, or bound on an orbit that fits inside; a lighter sink only in the
  /// second case. The nearest sink wins.
  [[nodiscard]] STARLING_INLINE bool claim(Index sink, Index i) const {
    const ParticleArrays& particles = gas.particles;
    const bool is_gas = particles.is_gas(i);
    const bool is_lighter_sink =
        merge && particles.type[i] == ParticleType::sink &&
        (particles.mass[i] == particles.mass[sink] ? particles.origin[i] > particles.origin[sink]
                                                   : particles.mass[i] < particles.mass[sink]);
    if (!particles.is_active(i) || !particles.is_active(sink) || !(is_gas || is_lighter_sink)) return false;
    const float radius = gas.sink_radius_of(sink);
    const Vector3f apart = vector_cast<float>(from_to(gas, sink, i));
    const float r = length(apart);
    if (r >= radius) return false;

    const Vector3f velocity = vector_cast<float>(particles.velocity[i] - particles.velocity[sink]);
    const Vector3f spin = cross(apart, velocity);
    const float G_mass = gas.G * (particles.mass[sink] + particles.mass[i]);
    const bool is_captured = dot(velocity, velocity) * r < 2 * G_mass && dot(spin, spin) < G_mass * radius;
    constexpr float well_inside = 0.8F;
    if (!is_captured && !(is_gas && r < well_inside * radius)) return false;
    const Index rival = fates.of_particle[i];
    if (rival == Fates::stays || r < length(vector_cast<float>(from_to(gas, rival, i))))
      fates.of_particle[i] = sink;
    return true;
  }

  // Gas becomes a sink if it is dense and converging, if there is neither denser gas nor a sink within two
  // sink radii, and if the gas within one radius is bound.

  [[nodiscard]] STARLING_INLINE bool is_rival(Index other, Index i) const {
    const ParticleArrays& particles = gas.particles;
    const float density = particles.density[i];
    const bool outranks = particles.is_gas(other) ? particles.density[other] > density ||
                                                        (particles.density[other] == density &&
                                                         particles.origin[other] < particles.origin[i])
                                                  : particles.type[other] == ParticleType::sink;
    return outranks && length(vector_cast<float>(from_to(gas, i, other))) < 2 * gas.sink_radius;
  }

  [[nodiscard]] STARLING_INLINE bool may_collapse(Index i, Range leaf) const {
    if (!gas.is_active_gas(i) || fates.of_particle[i] != Fates::stays) return false;
    if (gas.particles.density[i] < least_density || gas.particles.divergence[i] > 0) return false;
    for (Index other = leaf.first; other < leaf.end(); ++other) {
      if (is_rival(other, i)) return false;
    }
    return true;
  }

  template <class Team>
  [[nodiscard]] STARLING_INLINE bool is_peak(const Team& team, Index leaf, Index i) const {
    const Surroundings near = surroundings_of(gas, leaf, i);
    Index rivals = 0;
    team.walk(
        tree(),
        [&](Index node) STARLING_INLINE_LAMBDA {
          return (gas.bounds[node].density >= gas.particles.density[i] || gas.bounds[node].body_reach > 0) &&
                 near.gap_to(tree(), node) < 2 * gas.sink_radius;
        },
        [&](Index node) STARLING_INLINE_LAMBDA {
          team.share(tree().particles[node],
                     [&](Index other) STARLING_INLINE_LAMBDA { rivals += is_rival(other, i) ? 1 : 0; });
          rivals = team.combine(rivals, primitives::Sum{});
          return rivals == 0;
        });
    return rivals == 0;
  }

  struct Cloud {
    float mass = 0;
    float energy = 0;
    Vector3f momentum{};

    STARLING_INLINE Cloud operator+(const Cloud& other) const {
      return {mass + other.mass, energy + other.energy, momentum + other.momentum};
    }
  };

  template <class Team>
  [[nodiscard]] STARLING_INLINE bool is_bound(const Team& team, Index leaf, Index i) const {
    const ParticleArrays& particles = gas.particles;
    const Surroundings near = surroundings_of(gas, leaf, i);
    const float radius = gas.sink_radius;
    Cloud cloud;
    team.walk(
        tree(), [&](Index node) STARLING_INLINE_LAMBDA { return near.gap_to(tree(), node) <= radius; },
        [&](Index node) STARLING_INLINE_LAMBDA {
          const Index lagging = tree().if_lagging(node, tree().is_sparse());
          team.share(tree().particles[node], [&](Index other) STARLING_INLINE_LAMBDA {
            if (!particles.is_gas(other) || length(vector_cast<float>(from_to(gas, i, other))) > radius)
              return;
            const float mass = particles.mass[other];
            const Vector3f velocity = gas.motion_now(other, lagging).velocity - gas.motion[i].velocity;
            const GasThermal state = gas.thermal_now(other, lagging);
            const float thermal =
                1.5F * gas.thermodynamics.pressure_term(state.sound_speed, state.volume) / state.volume;
            cloud = cloud + Cloud{mass, mass * (0.5F * dot(velocity, velocity) + thermal), mass * velocity};
          });
          return true;
        });
    const auto [mass, energy, momentum] = team.combine(cloud, primitives::Sum{});
    // The binding energy is that of a uniform sphere, 3/5 G M² / R.
    return energy - 0.5F * dot(momentum, momentum) / mass < 0.6F * gas.G * mass * mass / radius;
  }
};

/// Each particle is changed only by the team of its sink.
struct Swallow : Sinks {
  static constexpr float rounding = 1.001F;

  [[nodiscard]] STARLING_INLINE Demand demand_of(Index node) const {
    const float radius = gas.bounds[node].body_reach;
    return radius > 0 ? Demand::of_leaf(tree(), node, rounding * radius) : Demand{};
  }

  [[nodiscard]] STARLING_INLINE bool may_enter(const Demand& demand, Gaps gaps, Index source) const {
    return gaps.to_box < demand.reach && may_hold_food(source);
  }

  [[nodiscard]] Cargo cargo(bool is_sparse) const {
    Cargo cargo = Cargo::of(tree(), is_sparse);
    cargo.of_nodes.add(tree().box, tree().level, fates.is_eaten_from);
    cargo.of_particles.add(fates.of_particle, fates.is_spared)
        .add_fields({"position", "velocity", "mass", "exact_mass", "type", "level", "gravity", "external",
                     "gas_acceleration"},
                    gas.particles);
    return cargo;
  }

  template <class Team>
  STARLING_INLINE void operator()(const Team& team, Index leaf) const {
    if (gas.bounds[leaf].body_reach == 0) return;
    // A sink that is itself swallowed leaves its food for the next substep.
    for_each_in(
        team, tree(), leaf,
        [&](Index i) STARLING_INLINE_LAMBDA {
          return fates.of_particle[i] == Fates::stays && gas.particles.type[i] == ParticleType::sink;
        },
        [&](Index sink) STARLING_INLINE_LAMBDA { feed(team, leaf, sink); });
  }

  /// Gravity and pressure without the external field, for G = 1.
  [[nodiscard]] STARLING_INLINE Vector3f own_acceleration(Index i) const {
    const ParticleArrays& particles = gas.particles;
    if (!particles.is_gas(i)) return particles.gravity[i].acceleration;
    const Vector3f external = particles.external != nullptr ? particles.external[i].acceleration : Vector3f{};
    return gas.G > 0 ? 1 / gas.G * (particles.gas_acceleration[i] - external) : Vector3f{};
  }

  /// After the swallowing, for each active particle.
  STARLING_INLINE void finish(Index i) const {
    const ParticleArrays& particles = gas.particles;
    const Index fate = fates.of_particle[i];
    if (fate == Fates::becomes_sink) {
      particles.gravity[i].acceleration = own_acceleration(i);
      particles.type[i] = ParticleType::sink;
    } else if (fates.is_spared[i] == 0) {
      particles.remove(i);
    }
  }

 private:
  [[nodiscard]] STARLING_INLINE bool may_hold_food(Index node) const {
    return tree().level[node] >= gas.particles.gate->first_active_level &&
           (!tree().node[node].is_leaf() || fates.is_eaten_from[node]);
  }

  /// The sums for the motion use the masses that forces do.
  struct Meal {
    double exact_mass = 0;
    Vector3d moment{};
    Vector3d momentum{};
    Vector3d force{};

    STARLING_INLINE Meal operator+(const Meal& other) const {
      return {exact_mass + other.exact_mass, moment + other.moment, momentum + other.momentum,
              force + other.force};
    }
  };

  template <class Team>
  STARLING_INLINE void feed(const Team& team, Index leaf, Index sink) const {
    const ParticleArrays& particles = gas.particles;
    const Surroundings near = surroundings_of(gas, leaf, sink);
    const float reach = rounding * gas.sink_radius_of(sink);
    Meal meal;
    team.walk(
        tree(),
        [&](Index node)
            STARLING_INLINE_LAMBDA { return may_hold_food(node) && near.gap_to(tree(), node) < reach; },
        [&](Index node) STARLING_INLINE_LAMBDA {
          team.share(tree().particles[node], [&](Index i) STARLING_INLINE_LAMBDA {
            if (fates.of_particle[i] != particles.origin[sink]) return;
            fates.is_spared[i] = 0;
            const double mass = particles.mass[i];
            meal = meal + Meal{particles.exact_mass[i], mass * from_to(gas, sink, i),
                               mass * particles.velocity[i], mass * vector_cast<double>(own_acceleration(i))};
          });
          return true;
        });
    meal = team.combine(meal, primitives::Sum{});
    if (meal.exact_mass == 0 || !team.leads()) return;

    const double before = particles.mass[sink];
    particles.set_mass(sink, particles.exact_mass[sink] + meal.exact_mass);
    const double per_mass = 1 / static_cast<double>(particles.mass[sink]);
    Vector3f& acceleration = particles.gravity[sink].acceleration;
    particles.position[sink] = gas.search.box.wrapped(particles.position[sink] + per_mass * meal.moment);
    particles.velocity[sink] = per_mass * (before * particles.velocity[sink] + meal.momentum);
    acceleration = vector_cast<float>(per_mass * (before * vector_cast<double>(acceleration) + meal.force));
  }
};

}  // namespace starling::sim::detail
