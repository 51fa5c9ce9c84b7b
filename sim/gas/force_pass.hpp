// Pressure and shock viscosity. Each pair's force is antisymmetric and its work appears as heat, so momentum,
// angular momentum and energy are conserved.
//
// The viscosity is the signal-velocity form of Monaghan (1997), as in Springel (2005, MNRAS 364, 1105, eq.
// 14).
#pragma once

#include "sim/gas/gas_arrays.hpp"
#include "sim/gas/smoothing_kernel.hpp"

namespace starling::sim::detail {

struct ForcePass {
  static constexpr bool is_mutual = true;
  GasArrays gas;

  template <class Real>
  struct Target {
    Vector<Real> offset;
    Real h;
    Vector<Real> velocity;
    Real inverse_h;
    Real mass;
    Real density;
    Real gradient_scale;  ///< normalisation / h⁴
    Real pressure_term;
    Real grad_h_mass;
    Real sound_speed;
    Real shock_share;
    Real inverse_mass;
  };

  struct alignas(16) Source : Target<float> {
    [[nodiscard]] STARLING_INLINE float reach() const { return h; }
  };

  template <class Real>
  struct Sum {
    Vector<Real> acceleration;
    Real heating;
    Real signal_speed;
  };

  struct Search {};

  [[nodiscard]] STARLING_INLINE Target<float> begin(Index particle, Index /*leaf*/) const {
    return source(particle, gas.tree.body[particle].offset);
  }

  [[nodiscard]] STARLING_INLINE Source source(Index particle, const Vector3f& offset) const {
    const GasThermodynamics state = gas.thermodynamics[particle];
    const float h = gas.particles.smoothing_length[particle];
    const float inverse_h = quotient(1.0F, h);
    const float mass = gas.particles.mass[particle];
    return {{offset, h, gas.velocity[particle], inverse_h, mass, gas.particles.density[particle],
             kernel_normalisation * (inverse_h * inverse_h) * (inverse_h * inverse_h), state.pressure_term,
             state.grad_h_mass, state.sound_speed, state.shock_share, quotient(1.0F, mass)}};
  }

  template <class Real>
  STARLING_INLINE void add(Sum<Real>& sum, const Target<Real>& target, const Source& source) const {
    const Vector<Real> apart = target.offset - splat<Real>(source.offset);
    const Real r2 = dot(apart, apart);
    const Real inverse_r = select(r2 > 0, inverse_sqrt(r2), Real{});
    const Real r = r2 * inverse_r;
    const Vector<Real> direction = inverse_r * apart;
    const Real own_gradient = target.gradient_scale * smoothing_kernel(r * target.inverse_h).slope;
    const Real other_gradient = source.gradient_scale * smoothing_kernel(r * source.inverse_h).slope;

    const Real own_pressure = (source.mass - target.grad_h_mass) * (target.pressure_term * own_gradient);
    const Real other_pressure = source.mass * (1.0F - source.grad_h_mass * target.inverse_mass) *
                                (source.pressure_term * other_gradient);

    const Real receding = dot(target.velocity - splat<Real>(source.velocity), direction);
    const Real approach = minimum(receding, Real{});
    const Real signal_speed = target.sound_speed + source.sound_speed - 3.0F * approach;
    const Real strength = 0.25F * gas.viscosity * (target.shock_share + source.shock_share);
    const Real viscous = -strength * source.mass * signal_speed * approach *
                         quotient(own_gradient + other_gradient, target.density + source.density);

    sum.acceleration -= (own_pressure + other_pressure + viscous) * direction;
    sum.heating += (own_pressure + 0.5F * viscous) * receding;
    const auto in_reach = r < maximum(target.h, splat<Real>(source.h));
    sum.signal_speed = maximum(sum.signal_speed, select(in_reach, signal_speed, Real{}));
  }

  STARLING_INLINE bool finish(Index particle, Target<float>& /*target*/, const Sum<float>& sum,
                              Search& /*search*/) const {
    gas.particles.gas_rates[particle] = {sum.acceleration, sum.heating};
    gas.particles.signal_speed[particle] = sum.signal_speed;
    return true;
  }
};

}  // namespace starling::sim::detail
