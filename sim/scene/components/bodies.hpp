// What planets, stars and files of rock need of a scene: their materials, settings that suit them, and time
// to settle.
#pragma once

#include "sim/scene/components/component.hpp"
#include "sim/scene/scene.hpp"

namespace starling::sim::detail {

/// Once masses are in the scene's units. A planet's is the Earth's unless it is given, and bodies that share
/// the scene's count do so by their masses, since they need equal particles where they mix.
void weigh_bodies(std::vector<Component>& components, const Units& units);

/// The defaults for a scene that has materials, as keys that come before all others. Otherwise none, and
/// files lose IDs that all say ideal gas.
std::vector<Assignment> keys_for_materials(std::vector<Component>& components,
                                           const std::vector<Assignment>& users);

/// Likewise for a scene with a star. A fixed softening that suits its core would let its outer particles pair
/// up.
std::vector<Assignment> keys_for_stars(const std::vector<Component>& components);

/// Gives the scene's settings, which must have their units, all materials that the components need.
void take_materials_of(const std::vector<Component>& components, const std::vector<Assignment>& stored,
                       const std::vector<Assignment>& users, Scene& scene);

/// Lets a scene that lacks a material be shown, as one ideal gas.
void drop_materials_if_lacking(Scene& scene);

/// The mean, of those that are gas.
double mass_of_gas_particle(const Particles& particles);

/// Once the particles are made. `given` are the keys of the user and the file.
void limit_smoothing_length(const std::vector<Component>& components, const std::vector<Assignment>& given,
                            Scene& scene);

/// Spins and settles each planet and star, once all settings are decided.
void settle_bodies(std::vector<Component>& components, Scene& scene, const LoadOptions& options);

}  // namespace starling::sim::detail
