// What one reduction over the active particles finds at the end of each substep: the conserved sums, the
// longest next step, and any particle whose numbers are no longer finite.
#pragma once

#include <cmath>

#include "sim/execution/subset.hpp"
#include "sim/step/step_limits.hpp"

namespace starling::sim::detail {

struct Totals {
  double kinetic;
  double potential;
  double thermal;
  double floor_energy;  ///< What it takes to bring negative energies to zero.
  Vector3d momentum;
  Vector3d angular_momentum;
  StepBound tightest;
  float fastest;
  float strongest;  ///< The largest acceleration.
  float widest;     ///< The largest smoothing length.
  Index particles;
  Index lacking_neighbours;
  Index slowest;       ///< The slot of the one with the tightest bound.
  Index first_broken;  ///< This and the next are origins.
  Index last_broken;

  STARLING_INLINE static Totals none() {
    Totals empty{};
    empty.tightest = unbounded();
    empty.first_broken = ~Index{0};
    return empty;
  }
  /// Heat and motion, apart from that of the whole.
  [[nodiscard]] STARLING_INLINE double random_energy(double mass) const {
    return thermal + maximum(kinetic - dot(momentum, momentum) / (2 * mass), 0.0);
  }
  [[nodiscard]] STARLING_INLINE bool all_finite() const { return first_broken > last_broken; }

  STARLING_INLINE friend Totals operator+(const Totals& a, const Totals& b) {
    return {a.kinetic + b.kinetic,
            a.potential + b.potential,
            a.thermal + b.thermal,
            a.floor_energy + b.floor_energy,
            a.momentum + b.momentum,
            a.angular_momentum + b.angular_momentum,
            minimum(a.tightest, b.tightest),
            maximum(a.fastest, b.fastest),
            maximum(a.strongest, b.strongest),
            maximum(a.widest, b.widest),
            a.particles + b.particles,
            a.lacking_neighbours + b.lacking_neighbours,
            a.tightest == b.tightest  ? minimum(a.slowest, b.slowest)
            : a.tightest < b.tightest ? a.slowest
                                      : b.slowest,
            minimum(a.first_broken, b.first_broken),
            maximum(a.last_broken, b.last_broken)};
  }
};

struct TotalsOfParticle {
  Dynamics dynamics;
  LimitByPassages limit_by_passages;
  Subset active;

  STARLING_INLINE Totals operator[](Index place) const {
    const ParticleArrays& particles = dynamics.particles();
    const Index particle = active[place];
    if (particles.is_removed(particle)) return Totals::none();
    const double mass = particles.mass[particle];
    const Vector3d velocity = particles.velocity[particle];
    Totals totals = Totals::none();
    totals.kinetic = 0.5 * mass * dot(velocity, velocity);
    totals.potential = mass * dynamics.potential_energy(particle);
    double gas_state = 0;
    if (particles.is_gas(particle)) {
      const double energy = particles.internal_energy[particle];
      totals.thermal = mass * maximum(energy, 0.0);
      totals.floor_energy = mass * maximum(-energy, 0.0);
      totals.widest = particles.smoothing_length[particle];
      totals.lacking_neighbours = particles.lacks_neighbours[particle] ? 1 : 0;
      gas_state = energy + totals.widest + particles.density[particle];
    }
    totals.momentum = mass * velocity;
    totals.angular_momentum = cross(particles.position[particle], totals.momentum);
    totals.tightest = limit_by_passages(dynamics, particle);
    totals.fastest = length(vector_cast<float>(velocity));
    totals.strongest =
        wide_length(vector_cast<float>(dynamics.acceleration(particle, limit_by_passages.clock->now)));
    totals.particles = 1;
    totals.slowest = particle;
    if (!std::isfinite(totals.kinetic + totals.potential + gas_state + totals.strongest)) {
      totals.first_broken = totals.last_broken = particles.origin[particle];
    }
    return totals;
  }
};

}  // namespace starling::sim::detail
