// All that acts on an active particle, and the longest step that its own state allows.
#pragma once

#include <cmath>

#include "sim/gravity/pairs/pair_force.hpp"
#include "sim/neighbours/smoothing_kernel.hpp"
#include "sim/time/expansion.hpp"
#include "sim/time/neighbour_limits.hpp"

namespace starling::sim::detail {

class Dynamics {
 public:
  Dynamics(const ParticleArrays& particles, const Settings& settings)
      : particles_(particles),
        g_(settings.gravity.constant),
        accuracy_(static_cast<float>(settings.time.accuracy)),
        blast_factor_(detail::evolves_energy(settings.gas.eos) ? static_cast<float>(settings.gas.courant / 22)
                                                               : 0),
        kernel_width_(KernelConstants::of(settings.gas).width),
        softening_per_h_(settings.gravity.adaptive ? 1 / static_cast<float>(support_per_softening) : 0) {
    for (std::size_t type = 0; type < particle_types; ++type) {
      softening_[type] = static_cast<float>(settings.gravity.softening[type]);
    }
  }

  [[nodiscard]] STARLING_INLINE const ParticleArrays& particles() const { return particles_; }
  [[nodiscard]] STARLING_INLINE NeighbourLimits limits() const { return {particles_.neighbour_limit}; }

  /// `found` is when its forces were.
  [[nodiscard]] STARLING_INLINE Vector3d acceleration(Index particle, const Epoch& found) const {
    if (particles_.is_gas(particle)) return vector_cast<double>(particles_.gas_acceleration[particle]);
    Vector3d sum = g_ * found.a * vector_cast<double>(particles_.gravity[particle].acceleration);
    if (particles_.external != nullptr)
      sum += vector_cast<double>(particles_.external[particle].acceleration);
    return sum;
  }

  [[nodiscard]] STARLING_INLINE bool evolves_energy() const { return blast_factor_ > 0; }

  /// The acceleration by pressure and viscosity alone.
  [[nodiscard]] STARLING_INLINE Vector3f gas_push(Index particle, const Epoch& found) const {
    const Vector3f push = particles_.gas_acceleration[particle] -
                          static_cast<float>(g_ * found.a) * particles_.gravity[particle].acceleration;
    return particles_.external != nullptr ? push - particles_.external[particle].acceleration : push;
  }

  /// Per unit mass. Each pair's energy is shared between its two particles.
  [[nodiscard]] STARLING_INLINE double potential_energy(Index particle) const {
    const double mutual = 0.5 * g_ * particles_.gravity[particle].potential;
    return particles_.external != nullptr ? mutual + particles_.external[particle].potential : mutual;
  }

  [[nodiscard]] STARLING_INLINE float softening(Index particle) const {
    const float fixed = softening_[static_cast<int>(particles_.type[particle])];
    return particles_.is_gas(particle)
               ? maximum(fixed, softening_per_h_ * particles_.smoothing_length[particle])
               : fixed;
  }

  /// dt = sqrt(2 accuracy softening / |a|) (Springel 2005, MNRAS 364, 1105, eq. 34), for gas with h too, and
  /// the Courant step. What has no softening is a body, and sim/gravity/encounters.hpp limits it.
  [[nodiscard]] STARLING_INLINE StepBound own_bound(Index particle, const Epoch& found,
                                                    float all_energy) const {
    StepBound bound = unbounded();
    const auto limit_fall = [&](float distance, float acceleration) STARLING_INLINE_LAMBDA {
      if (distance > 0)
        tighten(bound, StepRule::acceleration, std::sqrt(2 * accuracy_ * distance / acceleration));
    };
    limit_fall(softening(particle),
               static_cast<float>(g_ * found.a) * wide_length(particles_.gravity[particle].acceleration));
    if (!particles_.is_gas(particle)) return bound;
    limit_fall(kernel_width_ * particles_.smoothing_length[particle],
               length(particles_.gas_acceleration[particle]));
    tighten(bound, StepRule::courant, particles_.gas_step[particle]);
    // Where a few particles hold much of the energy, as early in a blast, their errors do not cancel. So no
    // kick may give one more than about (C / 22)² of it: dt = C / 22 sqrt(E / m) / |a|.
    if (evolves_energy() && all_energy > 0)
      tighten(bound, StepRule::courant,
              blast_factor_ * std::sqrt(all_energy / particles_.mass[particle]) /
                  length(gas_push(particle, found)));
    tighten(bound, StepRule::neighbours, limits().of(particle));
    return bound;
  }

 private:
  ParticleArrays particles_{};
  double g_ = 0;  ///< G
  float accuracy_ = 0;
  float blast_factor_ = 0;  ///< Zero unless the gas evolves its energy.
  float kernel_width_ = 0;
  float softening_per_h_ = 0;
  float softening_[particle_types + 1] = {};
};

}  // namespace starling::sim::detail
