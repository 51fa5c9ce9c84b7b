// The interactive viewer: a window in which a scene runs and can be steered.
#pragma once

#include "sim/device.hpp"
#include "sim/scene/scene.hpp"

namespace starling::app {

/// Whether a window with OpenGL 3.3 can be opened here. Shows and prints nothing.
bool display_available();

/// Returns when the user closes the window. If none can be opened, or the scene cannot start, it throws
/// std::runtime_error with one line for the user.
void run_viewer(sim::Scene scene, const sim::DeviceChoice& device);

}  // namespace starling::app
