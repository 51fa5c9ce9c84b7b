// A copy of what pictures need, so that they can be drawn while the simulation goes on, or for a time between
// two of its states.
#pragma once

#include <memory>
#include <span>

#include "sim/particles/particle_view.hpp"

namespace starling::render {

struct Interval {
  sim::detail::ParticleView from;
  sim::detail::ParticleView to;
  double duration = 0;  ///< In the user's units. Zero where the velocities do not tell how positions change.
};

/// Each view stays valid until the next is asked for.
class ParticleCopy {
 public:
  virtual ~ParticleCopy() = default;

  [[nodiscard]] virtual sim::detail::ParticleView hold(const sim::detail::ParticleView& particles) = 0;

  /// Finds each particle of the first state in the second. If their origins differ, `later_origins` has the
  /// second's for each of the first's, and any that is too large for a particle that is gone.
  virtual void pair(const Interval& interval, std::span<const Index> later_origins = {}) = 0;

  /// The particles of the first state, this share of the way to the second. Both must be as they were paired.
  [[nodiscard]] virtual sim::detail::ParticleView hold_between(double share) = 0;

  /// The types, masses and positions of a view that this holds, in the user's units. The rest is zero.
  [[nodiscard]] virtual sim::Particles matter_on_host(const sim::detail::ParticleView& held) = 0;
};

std::unique_ptr<ParticleCopy> make_particle_copy(sim::Device device);

}  // namespace starling::render
