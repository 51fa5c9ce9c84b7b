// Checkpoint format 1 held the solver's structs as bytes. This turns such a state into one of format 2.
//
// It is frozen: it names nothing of today's solver, and a later format is reached from format 2.
#pragma once

#include "sim/io/file_labels.hpp"
#include "sim/particles/saved_state.hpp"

namespace starling::sim::detail {

/// `keys` are the settings that were in force.
SavedState converted_from_format_1(SavedState old, const SceneKeys& keys);

}  // namespace starling::sim::detail
