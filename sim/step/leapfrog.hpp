// The kick-drift-kick leapfrog, for one particle (Springel 2005, MNRAS 364, 1105, section 4). Each is kicked
// at the two ends of its own step. All drift in a dense substep, and only the active ones in a sparse one.
#pragma once

#include "sim/gravity/softening_kinds.hpp"
#include "sim/step/step_state.hpp"
#include "sim/tree/sort_buffer.hpp"

namespace starling::sim::detail {

struct Leapfrog {
  Dynamics dynamics;
  PeriodicBox box;
  SofteningKinds kinds;
  bool has_sinks;
  bool has_gravity;
  bool moves;   ///< Otherwise an earlier stage has taken the whole step.
  double mass;  ///< Of all the particles.
  const StepState* state;

  /// Before a rebuild the particle goes to the buffer, with its key. Otherwise it stays in its slot.
  STARLING_INLINE void kick_and_drift(Index i, const SortBuffer& buffer) const {
    const ParticleArrays& particles = dynamics.particles();
    const Clock clock = state->clock;
    const bool is_rebuilding = state->gate.is_rebuilding;
    SortRecord moved =
        is_rebuilding
            ? SortRecord::of(particles, i)
            : SortRecord{particles.position[i], particles.velocity[i], 0, 0, 0, 0, {}, particles.level[i]};

    const bool advances = moves && state->command.kind == StepKind::advance && !particles.is_removed(i);
    const bool starts = advances && (clock.is_between_steps() || moved.level >= clock.first_starting);
    const bool wakes =
        advances && !starts && particles.is_gas(i) && clock.level_for(dynamics.limits().of(i)) > moved.level;
    if (starts) start_step(i, clock, moved);
    if (wakes) shorten_step(i, clock, moved);
    if (advances && (!state->gate.is_sparse || moved.level >= state->gate.first_active_level))
      moved.position += clock.drift_factor(clock.lag(moved.level)) * moved.velocity;

    if (is_rebuilding) {
      moved.position = box.wrapped(moved.position);
      buffer.put(particles, i, moved,
                 state->cube.key_of(moved.position, kinds.of_type[static_cast<int>(moved.type)]));
      return;
    }
    particles.position[i] = moved.position;
    if (!starts && !wakes) return;
    particles.velocity[i] = moved.velocity;
    particles.level[i] = moved.level;
  }

  STARLING_INLINE void closing_kick(Index i) const {
    const ParticleArrays& particles = dynamics.particles();
    const Clock& clock = state->clock;
    const float gravity = wide_length(particles.gravity[i].acceleration);
    const bool is_gas = particles.is_gas(i);
    const Level first = particles.first_level_of(i);
    const Level last = particles.level[i];
    const bool has_moved = moves && clock.length > 0;
    const Vector3d velocity =
        particles.velocity[i] + clock.closing_kick(first, last) * dynamics.acceleration(i, clock.now);
    if (is_gas) {
      const double energy = particles.internal_energy[i];
      const double factor = clock.closing_heating(first, last);
      particles.internal_energy[i] =
          has_moved ? energy + factor * particles.heating[i] : maximum(energy, 0.0);
    }
    particles.step_bound[i] =
        dynamics.own_bound(i, clock.now, static_cast<float>(state->totals.random_energy(mass)));
    particles.last_acceleration[i] = has_gravity && gravity < infinity ? gravity : infinity;
    if (has_moved) particles.velocity[i] = velocity;
  }

 private:
  /// Chooses the particle's level, and gives it the opening kick. A sink takes every substep.
  STARLING_INLINE void start_step(Index i, const Clock& clock, SortRecord& moved) const {
    const ParticleArrays& particles = dynamics.particles();
    const bool is_gas = particles.is_gas(i);
    const bool has_choice =
        clock.deepest > clock.first_starting && !(has_sinks && particles.type[i] == ParticleType::sink);
    const float longest = has_choice || is_gas ? step_of(particles.step_bound[i]) : 0;
    moved.level = has_choice ? minimum(clock.starting_level_for(longest), clock.deepest) : clock.deepest;
    const Interval half = clock.new_step(moved.level).first_half();
    const double kick = clock.kick_factor(half);
    moved.velocity += kick * dynamics.acceleration(i, clock.before);
    if (!is_gas) return;
    double energy = maximum(particles.internal_energy[i], 0.0);
    if (dynamics.evolves_energy()) {
      // The last of the three terms at `ForcePass::matched_to_kicks`.
      const double work =
          0.5 * kick * kick * dot(dynamics.gas_push(i, clock.before), particles.gas_acceleration[i]);
      energy -= minimum(work / clock.before.heat, energy / 2);
    }
    particles.internal_energy[i] = energy + clock.heating_factor(half) * particles.heating[i];
    particles.gas_step[i] = dynamics.evolves_energy()
                                ? minimum(longest, NeighbourLimits::share_of_own * particles.gas_step[i])
                                : longest;
    particles.first_level[i] = moved.level;
  }

  /// Wakes gas in mid-step. It takes back the part of the opening kick, and of the drift so far, that
  /// belonged to the longer step (Durier & Dalla Vecchia 2012, MNRAS 419, 465).
  STARLING_INLINE void shorten_step(Index i, const Clock& clock, SortRecord& moved) const {
    const ParticleArrays& particles = dynamics.particles();
    const Level first = particles.first_level[i];
    const float longest = dynamics.limits().of(i);
    const Level level = minimum(clock.level_for(longest), clock.deepest);
    const Interval wanted = clock.whole_step(first, level).first_half();
    const Interval kicked = clock.whole_step(first, moved.level).first_half();
    const Vector3d kick = (clock.kick_factor(wanted) - clock.kick_factor(kicked)) *
                          vector_cast<double>(particles.gas_acceleration[i]);
    // The position lags by less on a deeper level.
    const double lag = clock.drift_factor(clock.lag(level));
    moved.position += (clock.drift_factor(clock.step_so_far(first)) - lag) * kick +
                      (clock.drift_factor(clock.lag(moved.level)) - lag) * moved.velocity;
    moved.level = level;
    moved.velocity += kick;
    particles.internal_energy[i] +=
        (clock.heating_factor(wanted) - clock.heating_factor(kicked)) * particles.heating[i];
    particles.gas_step[i] = minimum(longest, particles.gas_step[i]);
  }
};

}  // namespace starling::sim::detail
