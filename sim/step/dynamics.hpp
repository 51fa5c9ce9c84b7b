// All that acts on an active particle, and the longest step that it allows.
#pragma once

#include <cmath>

#include "sim/gravity/external.hpp"
#include "sim/periodic/periodic_box.hpp"

namespace starling::sim::detail {

class Dynamics {
 public:
  Dynamics() = default;

  /// `external` is null if there is no such field.
  Dynamics(const ParticleArrays& particles, const ExternalField<float>* external, const Settings& settings)
      : particles_(particles),
        external_(external),
        constant_(settings.gravity.constant),
        accuracy_(static_cast<float>(settings.time.accuracy)),
        courant_(static_cast<float>(settings.gas.courant)),
        box_depth_(static_cast<float>(1 / PeriodicBox::from(settings.box).shortest_period())) {
    for (std::size_t type = 0; type < particle_types; ++type) {
      softening_[type] = static_cast<float>(settings.gravity.softening[type]);
    }
  }

  [[nodiscard]] STARLING_INLINE const ParticleArrays& particles() const { return particles_; }

  [[nodiscard]] STARLING_INLINE Vector3d acceleration(Index particle) const {
    Vector3d sum = constant_ * vector_cast<double>(particles_.gravity[particle].acceleration);
    if (external_ != nullptr) sum += vector_cast<double>(external_[particle].acceleration);
    if (is_gas(particle)) sum += vector_cast<double>(particles_.gas_rates[particle].acceleration);
    return sum;
  }

  /// Per unit mass. Each pair's energy is shared between its two particles.
  [[nodiscard]] STARLING_INLINE double potential_energy(Index particle) const {
    const double mutual = 0.5 * constant_ * particles_.gravity[particle].potential;
    return external_ != nullptr ? mutual + external_[particle].potential : mutual;
  }

  [[nodiscard]] STARLING_INLINE float longest_step(Index particle) const {
    float step =
        gravity_step(particles_.gravity[particle], softening_[static_cast<int>(particles_.type[particle])]);
    if (external_ != nullptr)
      step = minimum(step, accuracy_ * inverse_sqrt(external_[particle].rate_squared));
    return is_gas(particle) ? minimum(step, gas_step(particle)) : step;
  }

  [[nodiscard]] STARLING_INLINE bool is_gas(Index particle) const {
    return particles_.gas != nullptr && particles_.is_gas(particle);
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

  /// Neither a signal, nor the acceleration, nor the expansion may carry far across the smoothing length.
  [[nodiscard]] STARLING_INLINE float gas_step(Index particle) const {
    const float h = particles_.smoothing_length[particle];
    const float speed =
        maximum(particles_.signal_speed[particle], h * std::fabs(particles_.expansion[particle]));
    return minimum(2 * courant_ * h / speed,
                   std::sqrt(2 * accuracy_ * h / length(vector_cast<float>(acceleration(particle)))));
  }

  ParticleArrays particles_{};
  const ExternalField<float>* external_ = nullptr;
  double constant_ = 0;
  float accuracy_ = 0;
  float courant_ = 0;
  float box_depth_ = 0;  ///< A periodic potential has a mean of zero, so the whole mass's is added.
  float softening_[particle_types] = {};
};

}  // namespace starling::sim::detail
