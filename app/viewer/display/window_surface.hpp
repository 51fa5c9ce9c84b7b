// The viewer in a window, through OpenGL.
#pragma once

#include <memory>

#include "app/viewer/display/surface.hpp"

namespace starling::app {

/// For pictures that are drawn on this device. Throws if there is no display or its OpenGL is too old.
std::unique_ptr<Surface> make_window_surface(sim::Device device);

}  // namespace starling::app
