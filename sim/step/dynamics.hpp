// All that acts on an active particle, and the longest step that it allows.
#pragma once

#include <cmath>

#include "sim/gas/gas_arrays.hpp"

namespace starling::sim::detail {

class Dynamics {
 public:
  Dynamics() = default;

  /// `external` is null if there is no such field.
  Dynamics(const ParticleArrays& particles, const ExternalField<float>* external, NeighbourLimits limits,
           const Settings& settings)
      : particles_(particles),
        external_(external),
        limits_(limits),
        constant_(settings.gravity.constant),
        accuracy_(static_cast<float>(settings.time.accuracy)),
        box_depth_(static_cast<float>(1 / PeriodicBox::from(settings.box).shortest_period())),
        softening_per_h_(settings.gravity.adaptive ? 1 / 2.8F : 0) {
    for (std::size_t type = 0; type < particle_types; ++type) {
      softening_[type] = static_cast<float>(settings.gravity.softening[type]);
    }
  }

  [[nodiscard]] STARLING_INLINE const ParticleArrays& particles() const { return particles_; }
  [[nodiscard]] STARLING_INLINE const NeighbourLimits& limits() const { return limits_; }

  [[nodiscard]] STARLING_INLINE Vector3d acceleration(Index particle) const {
    if (particles_.is_gas(particle)) return vector_cast<double>(particles_.gas.rates[particle].acceleration);
    if (particles_.is_swallowed(particle)) return {};
    Vector3d sum = constant_ * vector_cast<double>(particles_.gravity[particle].acceleration);
    if (external_ != nullptr) sum += vector_cast<double>(external_[particle].acceleration);
    return sum;
  }

  /// Per unit mass. Each pair's energy is shared between its two particles.
  [[nodiscard]] STARLING_INLINE double potential_energy(Index particle) const {
    const double mutual = 0.5 * constant_ * particles_.gravity[particle].potential;
    return external_ != nullptr ? mutual + external_[particle].potential : mutual;
  }

  [[nodiscard]] STARLING_INLINE float longest_step(Index particle) const {
    if (particles_.is_swallowed(particle)) return infinity;
    float softening = softening_[static_cast<int>(particles_.type[particle])];
    float step = external_ != nullptr ? accuracy_ * inverse_sqrt(external_[particle].rate_squared) : infinity;
    if (particles_.is_gas(particle)) {
      softening = maximum(softening, softening_per_h_ * particles_.gas.smoothing_length[particle]);
      step = minimum(step, minimum(particles_.gas.step[particle].longest, limits_.of(particle)));
    }
    return minimum(step, gravity_step(particles_.gravity[particle], softening));
  }

 private:
  /// Springel (2005, MNRAS 364, 1105, eq. 34). With no softening, the particle's own dynamical time serves.
  [[nodiscard]] STARLING_INLINE float gravity_step(const StoredField field, float softening) const {
    const auto constant = static_cast<float>(constant_);
    const float acceleration = constant * length(field.acceleration);
    if (!(acceleration > 0)) return infinity;
    if (softening > 0) return std::sqrt(quotient(2 * accuracy_ * softening, acceleration));
    return quotient(accuracy_ * std::sqrt(constant * (maximum(-field.potential, 0.0F) + box_depth_)),
                    acceleration);
  }

  ParticleArrays particles_{};
  const ExternalField<float>* external_ = nullptr;
  NeighbourLimits limits_{};
  double constant_ = 0;
  float accuracy_ = 0;
  float box_depth_ = 0;  ///< A periodic potential has a mean of zero, so the whole mass's is added.
  float softening_per_h_ = 0;
  float softening_[particle_types] = {};
};

}  // namespace starling::sim::detail
