// The one source of the factors in drifts and kicks:
//
//   x += drift_factor v,   v += kick_factor a,   u += heating_factor du/dt
//
// Each is the length of the interval. In an expanding universe that is in the time of expansion.hpp, while
// `start` and `end` stand for the scale factor.
#pragma once

#include "sim/time/expansion.hpp"
#include "sim/time/timeline.hpp"

namespace starling::sim::detail {

struct Clock : Timeline {
  Epoch before = {};      ///< Where the substep begins, and so of the forces that open a step.
  Epoch now = {};         ///< Where it ends, and so of its own forces.
  double expands_to = 0;  ///< The time there. Zero in static space.

  [[nodiscard]] STARLING_INLINE double drift_factor(Interval interval) const { return duration(interval); }
  [[nodiscard]] STARLING_INLINE double kick_factor(Interval interval) const { return duration(interval); }
  [[nodiscard]] STARLING_INLINE double heating_factor(Interval interval) const { return duration(interval); }

  // From the middle of a step, where its opening kick has left a particle, to the end of the substep. The
  // step began on level `first`, and waking may have moved it to `last`.
  [[nodiscard]] STARLING_INLINE double closing_kick(Level first, Level last) const {
    return kick_factor(step_so_far(first)) - kick_factor(whole_step(first, last).first_half());
  }
  [[nodiscard]] STARLING_INLINE double closing_heating(Level first, Level last) const {
    return heating_factor(step_so_far(first)) - heating_factor(whole_step(first, last).first_half());
  }

  /// The time that atoms and stars know, of an interval that ends with the substep.
  [[nodiscard]] STARLING_INLINE double physical_duration(Interval interval) const {
    const double tau = duration(interval);
    return now.a * now.a * tau / (1 + now.rate * tau);
  }

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): a Timeline knows of no expansion
  [[nodiscard]] STARLING_INLINE double time_after_substep() const {
    return expands_to > 0 ? expands_to : Timeline::time_after_substep();
  }

  STARLING_INLINE void cut_after_substep() {
    end = time_after_substep();
    is_cut = true;
  }

  /// Once the substep that begins at `time` is planned.
  STARLING_INLINE void date(double time, const Expansion& expansion) {
    before = now = {};
    expands_to = 0;
    if (!expansion.is_on()) return;
    const double unit = expansion.time_unit;
    expands_to = next_tick() == 0
                     ? end
                     : expansion.scale_factor_after(start * unit, duration({0, next_tick()})) / unit;
    before = expansion.epoch_at(time);
    now = expansion.epoch_at(expands_to);
  }
};

}  // namespace starling::sim::detail
