// Tells the user which particle has broken a run, and what to try.
#pragma once

#include "sim/numerical_failure.hpp"
#include "sim/particles/saved_state.hpp"
#include "sim/step/step_state.hpp"

namespace starling::sim::detail {

/// For a state that has stalled, or is no longer finite. `settings` are in the user's units.
NumericalFailure failure_of(const StepState& state, const SavedState& saved, const Settings& settings);

}  // namespace starling::sim::detail
