// Orbits of single bodies through the external fields, forwards or backwards.
#pragma once

#include "sim/generate/tools/populate.hpp"
#include "sim/settings.hpp"

namespace starling::sim::detail {

/// Where a body that is at `today` at t = 0 is at that time. Its mass counts only for `external.friction`.
PhasePoint follow_orbit(const PhasePoint& today, double time, double mass, const Settings& settings);

/// Gives each field that has an `orbit_time` its path through those that have none.
void find_paths_of_satellites(ExternalSettings& external, double G);

}  // namespace starling::sim::detail
