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
    return clock.closing_kick(particles.first_level_of(i), particles.level[i]);
  }
};

/// It may be called several times for one time, and must not throw.
using ForceCallback = std::function<void(const ActiveParticles&)>;

}  // namespace starling::sim::detail
