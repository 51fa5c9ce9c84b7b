// What one reduction over the particles finds at the end of each step: the conserved sums, the longest next
// step, and any particle whose numbers are no longer finite.
#pragma once

#include <cmath>

#include "sim/particles/particle_arrays.hpp"
#include "sim/settings.hpp"

namespace starling::sim::detail {

struct Totals {
  double kinetic;
  double potential;
  double thermal;
  Vector3d momentum;
  Vector3d angular_momentum;
  float longest_step;
  Index first_broken;  ///< Places in the input.
  Index last_broken;

  STARLING_INLINE static Totals none() { return {0, 0, 0, {}, {}, infinity, ~Index{0}, 0}; }
  [[nodiscard]] STARLING_INLINE bool all_finite() const { return first_broken > last_broken; }

  STARLING_INLINE friend Totals operator+(const Totals& a, const Totals& b) {
    return {a.kinetic + b.kinetic,
            a.potential + b.potential,
            a.thermal + b.thermal,
            a.momentum + b.momentum,
            a.angular_momentum + b.angular_momentum,
            minimum(a.longest_step, b.longest_step),
            minimum(a.first_broken, b.first_broken),
            maximum(a.last_broken, b.last_broken)};
  }
};

class TotalsOfParticle {
 public:
  TotalsOfParticle(const ParticleArrays& particles, const Settings& settings)
      : particles_(particles),
        constant_(settings.gravity.constant),
        accuracy_(static_cast<float>(settings.time.accuracy)),
        courant_(static_cast<float>(settings.gas.courant)) {
    for (std::size_t type = 0; type < particle_types; ++type) {
      softening_[type] = static_cast<float>(settings.gravity.softening[type]);
    }
  }

  STARLING_INLINE Totals operator[](Index particle) const {
    const double mass = particles_.mass[particle];
    const Vector3d velocity = particles_.velocity[particle];
    const StoredField field = particles_.gravity[particle];
    Totals totals = Totals::none();
    totals.kinetic = 0.5 * mass * dot(velocity, velocity);
    totals.potential = 0.5 * mass * constant_ * field.potential;
    totals.momentum = mass * velocity;
    totals.angular_momentum = cross(particles_.position[particle], totals.momentum);
    totals.longest_step = gravity_step(field, softening_[static_cast<int>(particles_.type[particle])]);
    double checksum = totals.kinetic + totals.potential + length(field.acceleration);
    if (particles_.is_gas(particle)) {
      totals.thermal = mass * particles_.gas[particle].energy;
      totals.longest_step = minimum(totals.longest_step, gas_step(particle, field));
      checksum += totals.thermal + length(particles_.gas_rates[particle].acceleration);
    }
    if (!std::isfinite(checksum)) totals.first_broken = totals.last_broken = particles_.origin[particle];
    return totals;
  }

 private:
  /// Springel (2005, MNRAS 364, 1105, eq. 34). With no softening, the particle's own dynamical time serves.
  [[nodiscard]] STARLING_INLINE float gravity_step(const Field<float>& field, float softening) const {
    const auto constant = static_cast<float>(constant_);
    const float acceleration = constant * length(field.acceleration);
    if (!(acceleration > 0)) return infinity;
    return softening > 0 ? std::sqrt(2 * accuracy_ * softening / acceleration)
                         : accuracy_ * std::sqrt(-constant * field.potential) / acceleration;
  }

  /// Neither a signal, nor the acceleration, nor the expansion may carry far across the smoothing length.
  [[nodiscard]] STARLING_INLINE float gas_step(Index particle, const Field<float>& field) const {
    const float h = particles_.smoothing_length[particle];
    const float speed =
        maximum(particles_.signal_speed[particle], h * std::fabs(particles_.expansion[particle]));
    const float acceleration = length(static_cast<float>(constant_) * field.acceleration +
                                      particles_.gas_rates[particle].acceleration);
    return minimum(2 * courant_ * h / speed, std::sqrt(2 * accuracy_ * h / acceleration));
  }

  ParticleArrays particles_;
  double constant_;
  float accuracy_;
  float courant_;
  float softening_[particle_types] = {};
};

}  // namespace starling::sim::detail
