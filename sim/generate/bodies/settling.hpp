// Lets a body's particles find their own balance, alone in space.
#pragma once

#include "sim/device.hpp"
#include "sim/settings.hpp"

namespace starling::sim::detail {

struct Settling {
  double dynamical_time;  ///< sqrt(R³ / G M)
  double duration;        ///< In those.
  double spin;            ///< In radians per time, about z.
};

/// Each particle has the entropy of its given density and energy. The body runs with no viscosity at first,
/// so that they keep it, and is stopped every so often. It ends at the origin, in rigid rotation. Returns the
/// rms speed that was left before that.
double settle(Particles& particles, const Settling& settling, Settings settings, Device device);

}  // namespace starling::sim::detail
