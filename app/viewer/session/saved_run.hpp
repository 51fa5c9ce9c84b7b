// The files that "Save run" writes. Each function returns the path of the scene.
#pragma once

#include <filesystem>
#include <span>

#include "sim/scene/scene.hpp"
#include "sim/simulation.hpp"

namespace starling::app {

/// With these picture keys in place of its own.
std::filesystem::path save_scene(const std::filesystem::path& folder, sim::Scene scene,
                                 const sim::PictureSettings& picture);

/// A scene that ends on the simulation's present state, and that state.
std::filesystem::path save_run(const std::filesystem::path& folder, sim::Scene scene,
                               const sim::PictureSettings& picture, const sim::Simulation& simulation,
                               std::span<const sim::Change> journal);

}  // namespace starling::app
