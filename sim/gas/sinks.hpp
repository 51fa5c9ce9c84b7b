// Sink particles (Bate, Bonnell & Price 1995, MNRAS 277, 362) form where dense gas collapses, and swallow the
// gas that falls within their radius. A sink takes every substep and swallows only active gas, so both are at
// the same time. It takes over the gas's mass, momentum and force, and moves to their common centre of mass.
#pragma once

#include "sim/execution/subset.hpp"
#include "sim/gas/neighbourhood.hpp"

namespace starling::sim::detail {

/// The squared distance to a sink and then its index, so that the least is the nearest whatever the order.
using Claim = std::uint64_t;

struct Sinks {
  static constexpr Claim unclaimed = ~Claim{0};
  static constexpr Claim becomes_sink = unclaimed - 1;

  GasArrays gas;
  Claim* claims;  ///< Of the active particles.
  float radius;
  float least_density;

  template <class Executor>
  void form_and_feed(const Subset& active, Executor& executor) const {
    const Sinks sinks = *this;
    executor.for_each(active.count, [=] STARLING_DEVICE(Index place) {
      sinks.claims[active[place]] = sinks.collapses(active[place]) ? becomes_sink : unclaimed;
    });
    executor.for_each(active.count, [=] STARLING_DEVICE(Index place) { sinks.form(active[place]); });
    executor.for_each(active.count, [=] STARLING_DEVICE(Index place) { sinks.claim_gas(active[place]); });
    executor.for_each(active.count, [=] STARLING_DEVICE(Index place) { sinks.swallow(active[place]); });
  }

  /// Whether it is dense and converging, is the densest with no sink within two radii, and the gas within one
  /// is bound.
  [[nodiscard]] STARLING_INLINE bool collapses(Index i) const {
    const ParticleArrays& particles = gas.particles;
    if (least_density == 0 || !particles.is_gas(i)) return false;
    const float density = particles.gas.density[i];
    if (density < least_density || particles.gas.flow[i].divergence > 0) return false;

    bool is_peak = true;
    float mass = 0;
    float energy = 0;
    Vector3f momentum{};
    for_each_within(2 * radius, i, [&](Index other, const Vector3f& apart) STARLING_INLINE_LAMBDA {
      if (!particles.is_gas(other)) return is_peak = particles.type[other] != ParticleType::sink;
      const float rival = particles.gas.density[other];
      is_peak = rival < density || (rival == density && other >= i);
      if (dot(apart, apart) > radius * radius) return is_peak;
      const Vector3f velocity = gas.motion[other].velocity - gas.motion[i].velocity;
      const float speed = gas.pressure[other].sound_speed;
      mass += particles.mass[other];
      momentum += particles.mass[other] * velocity;
      energy += particles.mass[other] *
                (0.5F * dot(velocity, velocity) + 1.5F * speed * speed * gas.inverse_stiffness);
      return is_peak;
    });
    // The binding energy is that of an even ball.
    return is_peak &&
           energy - 0.5F * dot(momentum, momentum) / mass < 0.6F * gas.constant * mass * mass / radius;
  }

  STARLING_INLINE void form(Index i) const {
    if (claims[i] != becomes_sink) return;
    const ParticleArrays& particles = gas.particles;
    particles.type[i] = ParticleType::sink;
    particles.gas.energy[i] = particles.mass[i];
    particles.gravity[i].acceleration = pull_on_gas(i);
  }

  /// Gas is taken if it is well inside, or bound on an orbit that fits inside.
  STARLING_INLINE void claim_gas(Index sink) const {
    const ParticleArrays& particles = gas.particles;
    if (particles.type[sink] != ParticleType::sink) return;
    for_each_within(radius, sink, [&](Index other, const Vector3f& apart) STARLING_INLINE_LAMBDA {
      if (!gas.is_target(other)) return true;
      const Vector3f velocity = vector_cast<float>(particles.velocity[other] - particles.velocity[sink]);
      const Vector3f spin = cross(apart, velocity);
      const float pull = gas.constant * (particles.mass[sink] + particles.mass[other]);
      const bool is_captured =
          dot(velocity, velocity) * length(apart) < 2 * pull && dot(spin, spin) < pull * radius;
      if (is_captured || length(apart) < 0.8F * radius)
        simt::atomic_min(&claims[other], Claim{bits_of(dot(apart, apart))} << 32U | sink);
      return true;
    });
  }

  STARLING_INLINE void swallow(Index sink) const {
    const ParticleArrays& particles = gas.particles;
    if (particles.type[sink] != ParticleType::sink) return;
    double gained = 0;
    Vector3d moment{};
    Vector3d momentum{};
    Vector3d force{};
    for_each_within(radius, sink, [&](Index other, const Vector3f& /*apart*/) STARLING_INLINE_LAMBDA {
      if (!particles.is_active(other) || static_cast<Index>(claims[other]) != sink ||
          particles.mass[other] == 0)
        return true;
      const double mass = particles.mass[other];
      gained += mass;
      moment += mass * gas.box.nearest(particles.position[other] - particles.position[sink]);
      momentum += mass * particles.velocity[other];
      force += mass * vector_cast<double>(pull_on_gas(other));
      particles.mass[other] = 0;
      particles.velocity[other] = {};
      return true;
    });
    if (gained == 0) return;

    const double before = particles.mass[sink];
    particles.gas.energy[sink] += gained;
    particles.mass[sink] = static_cast<float>(particles.gas.energy[sink]);
    const double per_mass = 1 / static_cast<double>(particles.mass[sink]);
    Vector3f& pull = particles.gravity[sink].acceleration;
    particles.position[sink] = gas.box.wrapped(particles.position[sink] + per_mass * moment);
    particles.velocity[sink] = per_mass * (before * particles.velocity[sink] + momentum);
    pull = vector_cast<float>(per_mass * (before * vector_cast<double>(pull) + force));
  }

 private:
  /// Gravity and pressure without the external field, for G = 1.
  [[nodiscard]] STARLING_INLINE Vector3f pull_on_gas(Index i) const {
    const Vector3f external = gas.external != nullptr ? gas.external[i].acceleration : Vector3f{};
    return 1 / gas.constant * (gas.particles.gas.rates[i].acceleration - external);
  }

  /// Calls visit(other, its offset) until that returns false.
  template <class Visit>
  STARLING_INLINE void for_each_within(float reach, Index particle, const Visit& visit) const {
    const Vector3f own = gas.place[particle].offset;
    walk_neighbourhood(gas, leaf_of(particle), Neighbourhood<false>{Box<float>::around(own), reach * reach},
                       [&](Index other, const Vector3f& offset) STARLING_INLINE_LAMBDA {
                         return dot(offset - own, offset - own) >= reach * reach ||
                                visit(other, offset - own);
                       });
  }

  [[nodiscard]] STARLING_INLINE Index leaf_of(Index particle) const {
    Index node = 0;
    while (!gas.tree.node[node].is_leaf()) {
      node = gas.tree.node[node].children.range().first;
      while (gas.tree.particles[node].end() <= particle) ++node;
    }
    return node;
  }
};

}  // namespace starling::sim::detail
