// Between a back end and a `SavedState`.
#pragma once

#include "sim/particles/saved_state.hpp"
#include "sim/step/backend.hpp"

namespace starling::sim::detail {

/// Between steps, or in a paused one. Waits for the queue. The caller adds the input's masses.
SavedState save_state(Backend& backend, StepState latest, const BackendSetup& setup,
                      const InternalUnits& units);

/// For the back end that `restore_state` then fills. Throws if the state is damaged.
BackendSetup setup_for(const SavedState& saved, const Settings& settings, Capacities room);

/// Returns the back end's new state.
StepState restore_state(const SavedState& saved, Backend& backend);

/// Older states do not say which steps their particles may take, so their forces must be found again.
bool has_plan(const SavedState& saved);

}  // namespace starling::sim::detail
