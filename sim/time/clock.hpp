// The one source of the factors in drifts and kicks (Quinn et al. 1997, astro-ph/9710043):
//
//   x += drift_factor v,   v += kick_factor a,   u += heating_factor du/dt
//
// In static space each is simply the length of the interval.
#pragma once

#include "sim/time/timeline.hpp"

namespace starling::sim::detail {

struct Clock : Timeline {
  [[nodiscard]] STARLING_INLINE double drift_factor(Interval interval) const { return duration(interval); }
  [[nodiscard]] STARLING_INLINE double kick_factor(Interval interval) const { return duration(interval); }
  [[nodiscard]] STARLING_INLINE double heating_factor(Interval interval) const { return duration(interval); }
};

}  // namespace starling::sim::detail
