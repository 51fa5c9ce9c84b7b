// Between a back end and a `SavedState`, and from that to the user's particles.
#pragma once

#include "sim/saved_state.hpp"
#include "sim/step/backend.hpp"

namespace starling::sim::detail {

/// Only between steps. Waits for the queue.
SavedState save_state(Backend& backend, StepState latest, const InternalUnits& units,
                      const Settings& settings);

InternalUnits units_of(const SavedState& saved);

/// From which to make the back end that `restore_state` then fills.
Particles input_like(const SavedState& saved);

/// The back end must be configured as it was. Returns its new state.
StepState restore_state(const SavedState& saved, Backend& backend);

/// Swallowed gas is still there, with no mass.
Particles unpack_particles(const SavedState& saved);

/// The particles' own, with G = `constant`.
void unpack_gravity(const SavedState& saved, double constant, Particles& into);

void remove_swallowed(const SavedState& saved, Particles& particles);

}  // namespace starling::sim::detail
