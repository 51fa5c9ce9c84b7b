// Divides a step into substeps. A particle on level l takes steps of 2^-l of the whole, which begin and end
// on multiples of that. Time is counted in whole ticks, so particles that should meet do so exactly.
#pragma once

#include <cmath>
#include <cstdint>

#include "sim/execution/gate.hpp"
#include "sim/math/number.hpp"

namespace starling::sim::detail {

/// On the length of a step, so that rounding does not add one to a whole number of them.
inline constexpr double rounding_allowance = 1 + 1e-9;

/// A part of the whole step, in ticks from its start.
struct Interval {
  std::uint64_t from;
  std::uint64_t to;

  [[nodiscard]] STARLING_INLINE Interval first_half() const { return {from, from + (to - from) / 2}; }
};

struct Timeline {
  static constexpr Level last_level = 60;
  static constexpr std::uint64_t all_ticks = std::uint64_t{1} << last_level;

  double start;
  double end;
  double length;         ///< Zero while forces are found anew and nothing moves.
  std::uint64_t tick;    ///< Where the substep under way began, or the next will.
  Level deepest;         ///< The level whose step is that substep.
  Level first_starting;  ///< Particles on this level and deeper ones begin a step with it.
  /// Each position is for the later of this tick and the start of its particle's step.
  std::uint64_t all_drifted_to = 0;
  bool is_cut = false;  ///< Whether all particles' steps end with this substep, and the whole step too.

  [[nodiscard]] STARLING_INLINE bool is_between_steps() const { return tick == 0; }
  [[nodiscard]] STARLING_INLINE std::uint64_t next_tick() const {
    return is_cut ? 0 : (tick + (all_ticks >> deepest)) % all_ticks;
  }
  [[nodiscard]] STARLING_INLINE Level first_ending() const { return first_level_at(next_tick()); }

  /// Particles on this level and deeper ones begin or end a step in the substep.
  [[nodiscard]] STARLING_INLINE Level first_live() const { return minimum(first_starting, first_ending()); }

  [[nodiscard]] STARLING_INLINE double duration(Interval interval) const {
    return time_of(interval.to - interval.from);
  }

  /// The step on this level that begins with the substep.
  [[nodiscard]] STARLING_INLINE Interval new_step(Level level) const {
    return {tick, tick + (all_ticks >> level)};
  }
  [[nodiscard]] STARLING_INLINE Interval substep() const { return new_step(deepest); }

  /// From the start of the step that a level is taking to the end of this substep.
  [[nodiscard]] STARLING_INLINE Interval step_so_far(Level level) const {
    return {start_of_step_on(level), substep().to};
  }

  /// What a particle on this level must drift to reach the end of this substep.
  [[nodiscard]] STARLING_INLINE Interval lag(Level level) const {
    return {maximum(start_of_step_on(level), all_drifted_to), substep().to};
  }

  /// A step that began on the level `first`. If the particle has been woken, `last` is deeper, and the step
  /// ends early with the one that that level is taking.
  [[nodiscard]] STARLING_INLINE Interval whole_step(Level first, Level last) const {
    return {start_of_step_on(first), start_of_step_on(last) + (all_ticks >> last)};
  }

  [[nodiscard]] STARLING_INLINE double time_after_substep() const {
    return next_tick() == 0 ? end : start + time_of(next_tick());
  }

  /// The first level whose step is short enough.
  [[nodiscard]] STARLING_INLINE Level level_for(double longest_step) const {
    const double excess = minimum(length / (longest_step * rounding_allowance), 0.5 * all_ticks);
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

  [[nodiscard]] STARLING_INLINE std::uint64_t start_of_step_on(Level level) const {
    return tick & ~((all_ticks >> level) - 1);
  }

  STARLING_INLINE static Level first_level_at(std::uint64_t tick) {
    return tick == 0 ? 0 : static_cast<Level>(last_level + 1 - simt::bit_width(tick & (~tick + 1)));
  }
};

}  // namespace starling::sim::detail
