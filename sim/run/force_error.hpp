// Compares a back end's current gravity with the exact sum.
#pragma once

#include "sim/report.hpp"
#include "sim/step/backend.hpp"

namespace starling::sim::detail {

/// The sample depends on places in the input alone, so every back end is judged on the same particles.
ForceError measure_force_error(Backend& backend, Index samples);

}  // namespace starling::sim::detail
