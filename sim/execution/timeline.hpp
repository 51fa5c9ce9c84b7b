// Divides a step into substeps. A particle on level l takes steps of 2^-l of the whole, which begin and end
// on multiples of that. Time is counted in whole ticks, so particles that should meet do so exactly.
#pragma once

#include <cmath>
#include <cstdint>

#include "sim/execution/gate.hpp"
#include "sim/math/number.hpp"

namespace starling::sim::detail {

struct Timeline {
  static constexpr Level last_level = 60;
  static constexpr std::uint64_t all_ticks = std::uint64_t{1} << last_level;

  double start;
  double end;
  double length;         ///< Zero while forces are found anew and nothing moves.
  std::uint64_t tick;    ///< Where the substep under way began, or the next will.
  Level deepest;         ///< The level whose step is that substep.
  Level first_starting;  ///< Particles on this level and deeper ones begin a step with it.

  [[nodiscard]] STARLING_INLINE bool is_between_steps() const { return tick == 0; }
  [[nodiscard]] STARLING_INLINE std::uint64_t next_tick() const {
    return (tick + (all_ticks >> deepest)) % all_ticks;
  }
  [[nodiscard]] STARLING_INLINE Level first_ending() const { return first_level_at(next_tick()); }

  [[nodiscard]] STARLING_INLINE double step_of(Level level) const { return time_of(all_ticks >> level); }

  /// From the start of the step that a level is taking to the end of this substep.
  [[nodiscard]] STARLING_INLINE double since_start_of(Level level) const {
    return time_of(into_step_of(level) + (all_ticks >> deepest));
  }

  /// The length of a step that began on one level, and ends with the step that a deeper one is taking.
  [[nodiscard]] STARLING_INLINE double shortened_step(Level first, Level last) const {
    return time_of(into_step_of(first) - into_step_of(last) + (all_ticks >> last));
  }

  [[nodiscard]] STARLING_INLINE double time_after_substep() const {
    return next_tick() == 0 ? end : start + time_of(next_tick());
  }

  /// The first level whose step is short enough.
  [[nodiscard]] STARLING_INLINE Level level_for(double longest_step) const {
    const double excess = minimum(length / (longest_step * (1 + 1e-9)), 0.5 * all_ticks);
    return excess > 1 ? static_cast<Level>(std::ilogb(excess) + 1) : Level{0};
  }

  /// The first of those that can begin now.
  [[nodiscard]] STARLING_INLINE Level starting_level_for(double longest_step) const {
    return maximum(first_starting, level_for(longest_step));
  }

  /// `shortest_step` is the least that the particles which begin a step ask for.
  STARLING_INLINE void plan_substep(double shortest_step) {
    first_starting = first_level_at(tick);
    deepest = starting_level_for(shortest_step);
  }

 private:
  [[nodiscard]] STARLING_INLINE double time_of(std::uint64_t ticks) const {
    return length * (static_cast<double>(ticks) * (1.0 / all_ticks));
  }

  [[nodiscard]] STARLING_INLINE std::uint64_t into_step_of(Level level) const {
    return tick & ((all_ticks >> level) - 1);
  }

  STARLING_INLINE static Level first_level_at(std::uint64_t tick) {
    return tick == 0 ? 0 : static_cast<Level>(last_level + 1 - simt::bit_width(tick & (~tick + 1)));
  }
};

/// Chooses the length of each whole step.
struct Pace {
  double max_step;  ///< Infinite for no limit.
  unsigned levels;

  [[nodiscard]] STARLING_INLINE Timeline next_step(double time, double stop_time,
                                                   double shortest_step) const {
    const double remaining = stop_time - time;
    double length = minimum(levels > 1 ? longest_rung(shortest_step) : shortest_step, max_step);
    if (minimum(length, remaining) == infinity) length = 1;  // nothing sets a time scale
    // Rounding must not add a step to a whole number of them.
    const double steps = std::ceil(remaining / (length * (1 + 1e-9)));
    if (steps <= 1) return {time, stop_time, remaining, 0, 0, 0};
    // Even steps are better than full ones and a sliver.
    if (levels > 1 ? steps < infinity : steps == 2) length = remaining / steps;
    return {time, time + length, length, 0, 0, 0};
  }

 private:
  /// Block steps come from one ladder of powers of two, since a change of step is what spoils the energy.
  [[nodiscard]] STARLING_INLINE double longest_rung(double shortest_step) const {
    if (shortest_step == 0 || shortest_step == infinity) return shortest_step;
    const double unit = max_step < infinity ? max_step : 1;
    return std::ldexp(unit, std::ilogb(shortest_step / unit) + static_cast<int>(levels) - 1);
  }
};

}  // namespace starling::sim::detail
