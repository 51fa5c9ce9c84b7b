// Kick, drift, kick, for one particle.
//
// The drift writes each particle to a record in transit, and sorting brings it back to its new place. So the
// arrays never swap roles, and every step is the same launches with the same arguments.
#pragma once

#include "sim/particles/particle_arrays.hpp"
#include "sim/step/step_state.hpp"

namespace starling::sim::detail {

/// Whole memory sectors with no padding: gathering in any order wastes nothing, and a store needs no load.
struct alignas(16) Transit {
  Vector3d position;
  Vector3d velocity;
  float mass;
  float last_acceleration;
  Index origin;
  std::uint32_t type;
};

struct alignas(16) GasTransit {
  GasState state;
  double smoothing_length;
};

struct Leapfrog {
  ParticleArrays particles;
  Transit* transit;
  GasTransit* gas_transit;
  const StepState* state;
  double gravitational_constant;

  STARLING_INLINE void kick_and_drift(Index i) const {
    Transit moved{particles.position[i], particles.velocity[i],
                  particles.mass[i],     particles.last_acceleration[i],
                  particles.origin[i],   static_cast<std::uint32_t>(particles.type[i])};
    const bool is_gas = particles.is_gas(i);
    GasTransit gas = is_gas ? GasTransit{particles.gas[i], particles.smoothing_length[i]} : GasTransit{};
    if (const double dt = state->step_size; state->order.kind == StepKind::advance) {
      const Vector3d kick = dt / 2 * acceleration(i);
      moved.velocity += kick;
      moved.position += dt * moved.velocity;
      if (is_gas) {
        const double heat = dt / 2 * particles.gas_rates[i].heating;
        gas.state = {heated(gas.state.energy, heat), static_cast<float>(heat), vector_cast<float>(kick)};
        gas.smoothing_length *= 1 + particles.expansion[i] * dt / 3;
      }
    }
    transit[i] = moved;
    if (is_gas) gas_transit[i] = gas;
  }

  STARLING_INLINE void settle(Index i, Index from) const {
    const Transit moved = transit[from];
    particles.position[i] = moved.position;
    particles.velocity[i] = moved.velocity;
    particles.mass[i] = moved.mass;
    particles.last_acceleration[i] = moved.last_acceleration;
    particles.origin[i] = moved.origin;
    const auto type = static_cast<ParticleType>(moved.type);
    particles.type[i] = type;
    if (particles.gas == nullptr) return;
    const GasTransit gas = type == ParticleType::gas ? gas_transit[from] : GasTransit{};
    particles.gas[i] = gas.state;
    particles.smoothing_length[i] = static_cast<float>(gas.smoothing_length);
    particles.density[i] = 0;
  }

  STARLING_INLINE void kick(Index i) const {
    const float pull = length(particles.gravity[i].acceleration);
    particles.last_acceleration[i] = gravitational_constant > 0 && pull < infinity ? pull : infinity;
    const double dt = state->step_size;
    if (dt == 0) return;
    particles.velocity[i] += dt / 2 * acceleration(i);
    if (particles.is_gas(i)) {
      particles.gas[i] = {heated(particles.gas[i].energy, dt / 2 * particles.gas_rates[i].heating), 0, {}};
    }
  }

 private:
  [[nodiscard]] STARLING_INLINE Vector3d acceleration(Index i) const {
    const Vector3d gravity = gravitational_constant * vector_cast<double>(particles.gravity[i].acceleration);
    return particles.is_gas(i) ? gravity + vector_cast<double>(particles.gas_rates[i].acceleration) : gravity;
  }

  /// The step keeps a kick's cooling well below the energy, so the floor only meets rounding.
  STARLING_INLINE static double heated(double energy, double heat) { return maximum(energy + heat, 0.0); }
};

}  // namespace starling::sim::detail
