// Chooses the length of each whole step, and how many levels it has.
#pragma once

#include <algorithm>

#include "sim/particles/types.hpp"
#include "sim/settings.hpp"
#include "sim/time/expansion.hpp"
#include "sim/time/timeline.hpp"

namespace starling::sim::detail {

/// About how many of the active particles ask for each length of step, from an even sample of them.
struct StepCensus {
  static constexpr Index samples = 2048;
  static constexpr int octaves = most_time_levels;

  std::uint64_t in_octave[octaves];  ///< Above the shortest step. The last takes all longer ones too.
};

/// If at most this share of the particles begin or end a step, the rest of the tree coasts.
inline constexpr float usual_sparse_share = 1.0F / 64;

/// What a substep costs, counted in forces on particles of a shared step. Fitted with bench/whole_runs.
struct SubstepCost {
  float launches;  ///< Whatever the number of particles.
  bool may_coast;

  [[nodiscard]] STARLING_INLINE float of(std::uint64_t active, std::uint64_t particles) const {
    const auto all = static_cast<float>(particles);
    // Scattered targets share less of their work.
    const float forces = std::pow(static_cast<float>(active) / all, 0.65F);
    const float upkeep = may_coast && static_cast<float>(active) <= usual_sparse_share * all ? 0.002F : 0.1F;
    return launches + all * (upkeep + (1 - upkeep) * forces);
  }
};

/// How much longer shared steps could be, at the energy error that levels make. Coarse particles hold most of
/// the energy, and levels lengthen their steps by the root of the ratio of the softenings. The cap keeps
/// levels for light particles whose errors the energy does not show.
inline float slack_of_shared_steps(const GravitySettings& gravity, const TypeSet& types) {
  if (!gravity.is_mutual() || types[index_of(ParticleType::gas)]) return 1;
  double least = infinity;
  double most = 0;
  for (std::size_t type = 0; type < particle_types; ++type) {
    if (!types[type] || gravity.softening[type] == 0) continue;
    least = minimum(least, gravity.softening[type]);
    most = maximum(most, gravity.softening[type]);
  }
  return static_cast<float>(std::clamp(std::sqrt(most / least), 1.0, 3.0));
}

struct StepChooser {
  static constexpr unsigned most_levels_of_flight = 15;  ///< Nothing can interrupt one.

  double max_step;  ///< Infinite for no limit.
  unsigned levels;
  SubstepCost cost;
  float slack = 1;  ///< Of shared steps.
  Expansion expansion = {};
  /// If particles choose their own steps within one substep, how many of those pay for its upkeep.
  float own_steps = 0;

  /// The step that begins at `time`, and how many levels it has.
  struct Choice {
    Timeline timeline;
    unsigned depth;
  };

  [[nodiscard]] STARLING_INLINE Choice choose(double time, double stop_time, double shortest_step,
                                              const StepCensus& census, std::uint64_t particles) const {
    StepChooser chooser = *this;
    double from = time;
    double until = stop_time;
    double horizon = stop_time;
    if (expansion.is_on()) {
      // The way to the stop is split evenly in ln a.
      const double all = std::log(stop_time / time);
      const double steps = std::ceil(all / (expansion.longest_step * rounding_allowance));
      const double growth = steps < infinity ? all / steps : expansion.longest_step;
      chooser.max_step = expansion.duration(time * expansion.time_unit, growth);
      from = 0;
      until = steps > 1 ? infinity : chooser.max_step;
      if (steps > 1) horizon = time * std::exp(growth);
    }
    const unsigned depth = chooser.levels_for(shortest_step, until - from, census, particles);
    Timeline timeline = chooser.next_step(from, until, shortest_step, depth);
    if (expansion.is_on()) {
      const double unit = expansion.time_unit;
      timeline.start = time;
      timeline.end = timeline.length == chooser.max_step
                         ? horizon
                         : expansion.scale_factor_after(time * unit, timeline.length) / unit;
    }
    return {timeline, own_steps > 0 ? 1 : depth};
  }

  /// With one level all particles take the whole step, whatever it is beside the shortest.
  [[nodiscard]] STARLING_INLINE unsigned levels_for(double shortest_step, double remaining,
                                                    const StepCensus& census, std::uint64_t particles) const {
    if (levels != automatic_levels) return own_steps > 0 ? minimum(levels, most_levels_of_flight) : levels;
    if (own_steps > 0 && minimum(max_step, remaining) < infinity) return levels_of_flight(census, particles);
    // Steps that are powers of two are shorter than need be, and their changes spoil the energy.
    constexpr float handicap = 1.4F;
    const float whole = cost.of(particles, particles);
    float best = whole / slack;
    unsigned chosen = 1;
    float partial = 0;  // the cost of all but the last substep, for each shortest step
    float frequency = 1;
    std::uint64_t active = 0;
    // With no time to aim for, as in the viewer, one step must not be the whole show.
    const int deepest = minimum(max_step, remaining) < infinity ? StepCensus::octaves : 6;
    for (int octave = 0; octave + 1 < deepest; ++octave) {
      active += census.in_octave[octave];
      frequency /= 2;
      if (active >= particles || shortest_step > frequency * minimum(max_step, remaining)) break;
      partial += frequency * cost.of(active, particles);
      // A level must gain enough to make up for the wait between steps.
      if (const float deeper = handicap * (partial + frequency * whole); deeper < 0.99F * best) {
        best = deeper;
        chosen = octave + 2;
      }
    }
    // Halving a step that nearly reaches its limit would only add a substep in which all are active.
    const bool is_near_limit =
        std::ldexp(shortest_step, static_cast<int>(chosen) + 1) > minimum(max_step, remaining);
    return chosen > 1 && is_near_limit ? chosen + 3 : chosen;
  }

  [[nodiscard]] STARLING_INLINE Timeline next_step(double time, double stop_time, double shortest_step,
                                                   unsigned depth) const {
    const double remaining = stop_time - time;
    double length = minimum(depth > 1 ? longest_rung(shortest_step, depth) : shortest_step, max_step);
    if (minimum(length, remaining) == infinity) length = 1;  // nothing sets a time scale
    // Rounding must not add a step to a whole number of them.
    const double steps = std::ceil(remaining / (length * rounding_allowance));
    if (steps <= 1) return {time, stop_time, remaining, 0, 0, 0};
    // Even steps are better than full ones and a sliver.
    if (depth > 1 ? steps < infinity : steps == 2) length = remaining / steps;
    return {time, time + length, length, 0, 0, 0};
  }

 private:
  [[nodiscard]] STARLING_INLINE unsigned levels_of_flight(const StepCensus& census,
                                                          std::uint64_t particles) const {
    constexpr auto most_steps = static_cast<float>(1U << (most_levels_of_flight - 1));
    float per_shortest = 0;
    for (int octave = 0; octave < StepCensus::octaves; ++octave)
      per_shortest += std::ldexp(static_cast<float>(census.in_octave[octave]), -octave);
    return 1 +
           std::ilogb(maximum(
               minimum(2 * own_steps * static_cast<float>(particles + 1) / per_shortest, most_steps), 1.0F));
  }

  /// Block steps come from one ladder of powers of two, since a change of step is what spoils the energy.
  [[nodiscard]] STARLING_INLINE double longest_rung(double shortest_step, unsigned depth) const {
    if (shortest_step == 0 || shortest_step == infinity) return shortest_step;
    const double unit = max_step < infinity ? max_step : 1;
    return std::ldexp(unit, std::ilogb(shortest_step / unit) + static_cast<int>(depth) - 1);
  }
};

/// About how many particles are on each level.
struct LevelCounts {
  std::uint64_t on_level[Timeline::last_level + 1];

  /// The census must be of the particles that begin a step with the planned substep.
  STARLING_INLINE void update(const Timeline& timeline, const StepCensus& census) {
    std::uint64_t shallower = 0;
    for (int octave = 0; octave < StepCensus::octaves; ++octave) {
      if (timeline.deepest - octave > timeline.first_starting) {
        on_level[timeline.deepest - octave] = census.in_octave[octave];
      } else {
        shallower += census.in_octave[octave];
      }
    }
    on_level[timeline.first_starting] = shallower;
  }

  /// On this level and the deeper ones.
  [[nodiscard]] STARLING_INLINE std::uint64_t from(Level first, const Timeline& timeline) const {
    std::uint64_t sum = 0;
    for (int level = first; level <= timeline.deepest; ++level) sum += on_level[level];
    return sum;
  }
};

}  // namespace starling::sim::detail
