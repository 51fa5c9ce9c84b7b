// What the host does for a run in an expanding universe.
#pragma once

#include "sim/report.hpp"
#include "sim/settings.hpp"

namespace starling::sim::detail {

/// With the comoving softenings and the ultraviolet background that hold from this scale factor on. They
/// change in notches of 5%, since they are constants of the step's kernels.
Settings in_force_at(double a, Settings settings);

/// The scale factor of the next notch that changes anything, or infinity.
double next_notch(double a, const Settings& settings);

/// The energy that expansion took between two reports: the integral of 2 K + W + 3 (gamma - 1) U over ln a
/// (Layzer 1963, ApJ 138, 174).
double lost_to_expansion(const StepReport& before, const StepReport& after, double gamma);

}  // namespace starling::sim::detail
