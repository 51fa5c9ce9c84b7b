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

struct Leapfrog {
  Dynamics dynamics;
  PeriodicBox box;
  SofteningKinds kinds;
  bool has_sinks;
  bool ignores_velocities;
  Transit* transit;
  GasFields gas_transit;
  Key* keys;
  const StepState* state;

  STARLING_INLINE void kick_and_drift(Index i) const {
    const ParticleArrays& particles = dynamics.particles();
    const Timeline timeline = state->timeline;
    const bool is_rebuilding = state->gate.is_rebuilding;
    Transit moved{particles.position[i], {}, 0, 0, 0, 0, particles.level[i]};
    if (!ignores_velocities) moved.velocity = particles.velocity[i];
    if (is_rebuilding) {
      moved.mass = particles.mass[i];
      moved.last_acceleration = particles.last_acceleration[i];
      moved.origin = particles.origin[i];
      moved.type = static_cast<std::uint16_t>(particles.type[i]);
    }

    const bool advances = state->order.kind == StepKind::advance;
    const bool starts = advances && (timeline.is_between_steps() || moved.level >= timeline.first_starting);
    const bool is_gas = particles.is_gas(i);
    const bool wakes =
        advances && !starts && is_gas && timeline.level_for(dynamics.limits().of(i)) > moved.level;
    const bool is_carried = is_rebuilding && has_gas_fields(particles.type[i]);
    GasFields::Row gas =
        is_carried || (is_gas && (starts || wakes)) ? particles.gas.load(i) : GasFields::Row{};
    if (starts) start_step(i, timeline, is_gas, moved, gas);
    if (wakes) shorten_step(i, timeline, moved, gas);
    if (advances) moved.position += timeline.step_of(timeline.deepest) * moved.velocity;

    if (is_rebuilding) {
      moved.position = box.wrapped(moved.position);
      keys[i] = state->cube.key_of(moved.position, kinds.of_type[moved.type]);
      transit[i] = moved;
      if (is_carried) gas_transit.store(i, gas);
      return;
    }
    particles.position[i] = moved.position;
    if (!starts && !wakes) return;
    particles.velocity[i] = moved.velocity;
    particles.level[i] = static_cast<Level>(moved.level);
    if (is_gas) particles.gas.store(i, gas);
  }

  STARLING_INLINE void settle(Index i, Index from) const {
    const ParticleArrays& particles = dynamics.particles();
    const Transit moved = transit[from];
    particles.position[i] = moved.position;
    if (!ignores_velocities) particles.velocity[i] = moved.velocity;
    particles.mass[i] = moved.mass;
    particles.last_acceleration[i] = moved.last_acceleration;
    particles.origin[i] = moved.origin;
    particles.level[i] = static_cast<Level>(moved.level);
    const auto type = static_cast<ParticleType>(moved.type);
    particles.type[i] = type;
    if (has_gas_fields(type)) particles.gas.store(i, gas_transit.load(from));
  }

  STARLING_INLINE void kick(Index i, bool has_gravity) const {
    const ParticleArrays& particles = dynamics.particles();
    const float pull = length(particles.gravity[i].acceleration);
    const bool is_gas = particles.is_gas(i);
    const double dt =
        state->timeline.since_start_of(is_gas ? particles.gas.step[i].first_level : particles.level[i]);
    const Vector3d velocity = particles.velocity[i] + dt / 2 * dynamics.acceleration(i);
    if (is_gas) {
      const double energy = particles.gas.energy[i];
      particles.gas.energy[i] =
          dt > 0 ? energy + dt / 2 * particles.gas.rates[i].heating : maximum(energy, 0.0);
    }
    particles.last_acceleration[i] = has_gravity && pull < infinity ? pull : infinity;
    if (dt > 0) particles.velocity[i] = velocity;
  }

 private:
  [[nodiscard]] STARLING_INLINE bool has_gas_fields(ParticleType type) const {
    return gas_transit.is_present() && (type == ParticleType::gas || type == ParticleType::sink);
  }

  STARLING_INLINE void start_step(Index i, const Timeline& timeline, bool is_gas, Transit& moved,
                                  GasFields::Row& gas) const {
    const bool has_choice = timeline.deepest > timeline.first_starting &&
                            !(has_sinks && dynamics.particles().type[i] == ParticleType::sink);
    const float longest = has_choice || is_gas ? dynamics.longest_step(i) : 0;
    const Level level =
        has_choice ? minimum(timeline.starting_level_for(longest), timeline.deepest) : timeline.deepest;
    const double dt = timeline.step_of(level);
    moved.level = level;
    moved.velocity += dt / 2 * dynamics.acceleration(i);
    if (!is_gas) return;
    gas.energy = maximum(gas.energy, 0.0) + dt / 2 * gas.rates.heating;
    gas.step.longest = longest;
    gas.step.first_level = level;
  }

  /// Takes back the part of the opening kick, and of its drift so far, that belonged to the longer step
  /// (Durier & Dalla Vecchia 2012, MNRAS 419, 465).
  STARLING_INLINE void shorten_step(Index i, const Timeline& timeline, Transit& moved,
                                    GasFields::Row& gas) const {
    const Level first = gas.step.first_level;
    gas.step.longest = dynamics.limits().of(i);
    const Level level = minimum(timeline.level_for(gas.step.longest), timeline.deepest);
    const double change = (timeline.shortened_step(first, level) -
                           timeline.shortened_step(first, static_cast<Level>(moved.level))) /
                          2;
    const Vector3d kick = change * vector_cast<double>(gas.rates.acceleration);
    moved.level = level;
    moved.velocity += kick;
    moved.position += (timeline.since_start_of(first) - timeline.step_of(timeline.deepest)) * kick;
    gas.energy += change * gas.rates.heating;
  }
};

}  // namespace starling::sim::detail
