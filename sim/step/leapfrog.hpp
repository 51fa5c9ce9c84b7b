// Kick, drift, kick, for one particle. All particles drift in every substep; each is kicked at the two ends
// of its own step.
//
// Before a rebuild the drift writes each particle to a record in transit, and sorting brings it back to its
// new place. So the arrays never swap roles, and every step is the same launches with the same arguments.
#pragma once

#include "sim/step/softening_kinds.hpp"
#include "sim/step/step_state.hpp"

namespace starling::sim::detail {

/// Whole memory sectors with no padding: gathering in any order wastes nothing, and a store needs no load.
struct alignas(16) Transit {
  Vector3d position;
  Vector3d velocity;
  float mass;
  float last_acceleration;
  Index origin;
  std::uint16_t type;
  std::uint16_t level;
};

struct alignas(16) GasTransit {
  GasState state;
  double smoothing_length;
};

struct Leapfrog {
  Dynamics dynamics;
  PeriodicBox box;
  SofteningKinds kinds;
  Transit* transit;
  GasTransit* gas_transit;
  Key* keys;
  const StepState* state;

  STARLING_INLINE void kick_and_drift(Index i) const {
    const ParticleArrays& particles = dynamics.particles();
    const Timeline timeline = state->timeline;
    const bool is_rebuilding = state->gate.is_rebuilding;
    Transit moved{particles.position[i], particles.velocity[i], 0, 0, 0, 0, particles.level[i]};
    if (is_rebuilding) {
      moved.mass = particles.mass[i];
      moved.last_acceleration = particles.last_acceleration[i];
      moved.origin = particles.origin[i];
      moved.type = static_cast<std::uint16_t>(particles.type[i]);
    }
    const bool is_gas = dynamics.is_gas(i);
    GasTransit gas = is_gas ? GasTransit{particles.gas[i], particles.smoothing_length[i]} : GasTransit{};

    const bool advances = state->order.kind == StepKind::advance;
    const bool starts = advances && (timeline.is_between_steps() || moved.level >= timeline.first_starting);
    if (starts) {
      const Level level = choose_level(i, timeline);
      const double dt = timeline.step_of(level);
      const Vector3d kick = dt / 2 * dynamics.acceleration(i);
      moved.level = level;
      moved.velocity += kick;
      if (is_gas) {
        const double heat = dt / 2 * particles.gas_rates[i].heating;
        gas.state = {heated(gas.state.energy, heat), static_cast<float>(heat), vector_cast<float>(kick)};
        gas.smoothing_length *= 1 + particles.expansion[i] * dt / 3;
      }
    }
    if (advances) moved.position += timeline.step_of(timeline.deepest) * moved.velocity;

    if (is_rebuilding) {
      moved.position = box.wrapped(moved.position);
      keys[i] = state->cube.key_of(moved.position, kinds.of_type[moved.type]);
      transit[i] = moved;
      if (is_gas) gas_transit[i] = gas;
      return;
    }
    particles.position[i] = moved.position;
    if (!starts) return;
    particles.velocity[i] = moved.velocity;
    particles.level[i] = static_cast<Level>(moved.level);
    if (is_gas) store_gas(i, gas);
  }

  STARLING_INLINE void settle(Index i, Index from) const {
    const ParticleArrays& particles = dynamics.particles();
    const Transit moved = transit[from];
    particles.position[i] = moved.position;
    particles.velocity[i] = moved.velocity;
    particles.mass[i] = moved.mass;
    particles.last_acceleration[i] = moved.last_acceleration;
    particles.origin[i] = moved.origin;
    particles.level[i] = static_cast<Level>(moved.level);
    const auto type = static_cast<ParticleType>(moved.type);
    particles.type[i] = type;
    if (particles.gas == nullptr) return;
    store_gas(i, type == ParticleType::gas ? gas_transit[from] : GasTransit{});
    particles.density[i] = 0;
  }

  STARLING_INLINE void kick(Index i, bool has_gravity) const {
    const ParticleArrays& particles = dynamics.particles();
    const float pull = length(particles.gravity[i].acceleration);
    const double dt = state->timeline.step_of(particles.level[i]);
    const Vector3d velocity = particles.velocity[i] + dt / 2 * dynamics.acceleration(i);
    particles.last_acceleration[i] = has_gravity && pull < infinity ? pull : infinity;
    if (dt == 0) return;
    particles.velocity[i] = velocity;
    if (dynamics.is_gas(i)) {
      particles.gas[i] = {heated(particles.gas[i].energy, dt / 2 * particles.gas_rates[i].heating), 0, {}};
    }
  }

 private:
  /// Gas takes every substep, so that no shock can run into particles that are asleep.
  [[nodiscard]] STARLING_INLINE Level choose_level(Index i, const Timeline& timeline) const {
    if (timeline.deepest == timeline.first_starting || dynamics.is_gas(i)) return timeline.deepest;
    return minimum(timeline.level_for(dynamics.longest_step(i)), timeline.deepest);
  }

  STARLING_INLINE void store_gas(Index i, const GasTransit& gas) const {
    dynamics.particles().gas[i] = gas.state;
    dynamics.particles().smoothing_length[i] = static_cast<float>(gas.smoothing_length);
  }

  /// The step keeps a kick's cooling well below the energy, so the floor only meets rounding.
  STARLING_INLINE static double heated(double energy, double heat) { return maximum(energy + heat, 0.0); }
};

}  // namespace starling::sim::detail
