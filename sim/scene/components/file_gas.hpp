// Makes the gas of a file fit to run: with masses, and with internal energies whatever the file holds.
#pragma once

#include "sim/scene/components/component.hpp"
#include "sim/scene/scene.hpp"

namespace starling::sim::detail {

/// Drops it if the user asks, and otherwise throws.
void deal_with_massless_gas(Component& component);

/// Adds a note if so much gas lies at one point that it will slow the run.
void note_piled_gas(Component& component);

/// From temperatures, entropies or the sound speed. The scene needs its units and settings.
void find_internal_energies(Component& component, Scene& scene);

}  // namespace starling::sim::detail
