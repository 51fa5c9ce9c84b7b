// A scene in an expanding universe: its cosmology, its units and its defaults.
#pragma once

#include <vector>

#include "sim/scene/components/component.hpp"
#include "sim/scene/scene.hpp"

namespace starling::sim::detail {

/// Decides whether a file that was just read is comoving, and if so brings it to GADGET's conventions.
void decide_comoving(Component& component, const std::vector<Assignment>& users);

/// Before the units are decided. Makes a comoving file, or a cosmic model, state its cosmology and defaults
/// as keys.
void state_cosmology(std::vector<Component>& components, const std::vector<Assignment>& users, Scene& scene);

/// Adds what follows from the keys and the scene's units.
void complete_cosmology(const std::vector<Assignment>& keys, CosmologySettings& cosmology, Scene& scene);

/// Once the settings are decided. What cannot expand can still be shown, so this only records the reason.
void check_expansion(const Component& component, Scene& scene);

/// A fortieth of the mean spacing of each type, or of the dark matter's for gas and stars.
PerType<double> cosmic_softening(const Particles& particles, const Settings& settings);

}  // namespace starling::sim::detail
