// Pressure, shock viscosity and conduction. Each pair's force is antisymmetric and its work appears as heat,
// so momentum, angular momentum and energy are conserved.
//
// The viscosity is the signal-velocity form of Monaghan (1997, J. Comput. Phys. 136, 298). It spares the part
// of a pair's approach that is an even contraction, which would heat falling gas long before its shock.
//
// Conduction (Price 2008, J. Comput. Phys. 227, 10040) is limited to pairs that are out of balance. It goes
// with their relative difference in pressure or, where gravity can hold one up, with their relative speed.
#pragma once

#include "sim/gas/adaptive_softening.hpp"
#include "sim/gas/gas_arrays.hpp"

namespace starling::sim::detail {

struct ForcePass {
  static constexpr bool is_mutual = true;
  GasArrays gas;
  float conduction;  ///< Times u / c².
  bool conducts_by_speed;
  float courant;
  float accuracy;

  template <class Real>
  struct Target {
    Vector<Real> offset;
    Real reach_squared;
    Real inverse_h;
    Real gradient_scale;  ///< h^-4
    Vector<Real> velocity;
    Real inverse_mass;
    Real sound_speed;
    Real volume;
    Real viscosity;
    Real contraction;
    Real pressure_term;
    Real pressure_tension;
    Real softening_tension;
  };

  struct Source {
    GasPlace place;
    GasMotion motion;
    GasPressure pressure;
  };

  /// The first three lack the kernel's normalisation.
  template <class Real>
  struct Sum {
    Vector<Real> acceleration;
    Real heating;
    Real conducted;
    Real signal_speed;
    Field<Real> gravity;
  };

  struct Search {};

  [[nodiscard]] STARLING_INLINE Target<float> begin(Index particle, Index /*leaf*/) const {
    const auto [place, motion, pressure] = source(particle, gas.place[particle]);
    const GasTension tension = gas.particles.gas.tension[particle];
    const float inverse_h = inverse_sqrt(place.reach_squared);
    const float pressure_term = gas.pressure_term(pressure.sound_speed, pressure.volume);
    return {place.offset,
            place.reach_squared,
            inverse_h,
            (inverse_h * inverse_h) * (inverse_h * inverse_h),
            motion.velocity,
            1 / motion.mass,
            pressure.sound_speed,
            pressure.volume,
            pressure.shock.viscosity(),
            pressure.shock.contraction(),
            pressure_term,
            tension.of_pressure * pressure_term,
            tension.of_softening};
  }

  [[nodiscard]] STARLING_INLINE Source source(Index particle, const GasPlace& place) const {
    return {place, gas.motion[particle], gas.pressure[particle]};
  }

  template <class Shape, class Real>
  STARLING_INLINE void add(Shape shape, Sum<Real>& sum, const Target<Real>& target,
                           const Source& source) const {
    const auto [sound_speed, volume, tension, shock] = source.pressure;
    const float mass = source.motion.mass;
    const float inverse_h = inverse_sqrt(source.place.reach_squared);
    const Vector<Real> apart = target.offset - splat<Real>(source.place.offset);
    const Real r2 = dot(apart, apart);
    const Real inverse_r = inverse_sqrt(r2 + 1e-36F);
    const Real r = r2 * inverse_r;
    const Real own_gradient = target.gradient_scale * shape.at(r * target.inverse_h).slope;
    const Real other_gradient =
        mass * (inverse_h * inverse_h) * (inverse_h * inverse_h) * shape.at(r * inverse_h).slope;

    const Real own_pressure = (mass * target.pressure_term - target.pressure_tension) * own_gradient;
    const Real other_pressure =
        (gas.pressure_term(sound_speed, volume) - tension * target.inverse_mass) * other_gradient;

    const Real receding = dot(target.velocity - splat<Real>(source.motion.velocity), apart) * inverse_r;
    const Real approach =
        minimum(receding + r * minimum(target.contraction, splat<Real>(shock.contraction())), Real{});
    const Real signal_speed = target.sound_speed + sound_speed - 3.0F * approach;
    const Real coupling = mass * target.volume * own_gradient + volume * other_gradient;
    const Real viscous =
        -0.0625F * (target.viscosity + shock.viscosity()) * signal_speed * approach * coupling;

    sum.acceleration -=
        (own_pressure - target.softening_tension * own_gradient + other_pressure + 2.0F * viscous) *
        inverse_r * apart;
    sum.heating += (own_pressure + viscous) * receding;
    sum.conducted += conduction_speed(target, source.pressure, receding) *
                     (target.sound_speed * target.sound_speed - sound_speed * sound_speed) * coupling;
    sum.signal_speed = maximum(sum.signal_speed, select(coupling < 0, signal_speed, Real{}));
    if (gas.adapts_softening) {
      add_adaptation(sum.gravity, -apart, r2, splat<Real>(mass), target.inverse_h, splat<Real>(inverse_h),
                     splat<Real>(gas.inverse_least_support));
    }
  }

  STARLING_INLINE bool finish(Index particle, Target<float>& target, const Sum<float>& sum,
                              Search& /*search*/) const {
    const ParticleArrays& particles = gas.particles;
    StoredField field = particles.gravity[particle];
    if (gas.adapts_softening) {
      field += sum.gravity;
      particles.gravity[particle] = field;
    }
    Vector3f gravity = gas.constant * field.acceleration;
    if (gas.external != nullptr) gravity += gas.external[particle].acceleration;

    const float cooling = gas.thermodynamics.cooling_rate(gravity, particles.position[particle]);
    const float energy =
        target.sound_speed * target.sound_speed * gas.thermodynamics.energy_per_speed_squared();
    const float heating =
        gas.kernel.normalisation * (sum.heating + 0.25F * conduction * sum.conducted) - cooling * energy;
    const Vector3f acceleration = gravity + gas.kernel.normalisation * sum.acceleration;
    particles.gas.rates[particle] = {acceleration, gas.thermodynamics.is_ideal() ? heating : 0};

    // Neither a signal, nor the acceleration, nor expansion or cooling may change much in a step.
    const float h = gas.kernel.width / target.inverse_h;
    const float rate = maximum(maximum(sum.signal_speed, 2 * target.sound_speed) / h,
                               maximum(3 * std::fabs(particles.gas.flow[particle].growth), 2 * cooling));
    particles.gas.step[particle].longest =
        minimum(2 * courant / rate, std::sqrt(2 * accuracy * h / length(acceleration)));
    return true;
  }

 private:
  template <class Real>
  [[nodiscard]] STARLING_INLINE Real conduction_speed(const Target<Real>& target, const GasPressure& other,
                                                      Real receding) const {
    if (conducts_by_speed) return absolute(receding);
    const Real own = target.sound_speed * target.sound_speed * other.volume;
    const Real others = other.sound_speed * other.sound_speed * target.volume;
    return (target.sound_speed + other.sound_speed) * quotient(absolute(own - others), own + others + 1e-36F);
  }
};

}  // namespace starling::sim::detail
