// Lets the host add to the forces and the heating, between their being found and the closing kick.
#pragma once

#include <functional>

#include "sim/execution/subset.hpp"
#include "sim/particles/internal_units.hpp"
#include "sim/step/dynamics.hpp"
#include "sim/time/clock.hpp"

namespace starling::sim::detail {

/// Those whose forces have just been found. The back end's queue is empty.
struct ActiveParticles {
  Dynamics dynamics;
  Subset slots;
  Index count;
  Clock clock;
  InternalUnits units = {};

  [[nodiscard]] double time() const { return clock.time_after_substep() * units.time(); }

  /// The factor of the closing kick to come, in static space.
  [[nodiscard]] STARLING_INLINE double kick_to_come(Index i) const {
    const ParticleArrays& particles = dynamics.particles();
    const Level first = particles.is_gas(i) ? particles.first_level[i] : particles.level[i];
    return clock.kick_factor(clock.step_so_far(first)) -
           clock.kick_factor(clock.whole_step(first, particles.level[i]).first_half());
  }
};

/// It may be called several times for one time, and must not throw.
using ForceCallback = std::function<void(const ActiveParticles&)>;

}  // namespace starling::sim::detail
