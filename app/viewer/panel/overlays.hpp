// What floats over the picture and is no part of it.
#pragma once

#include "app/viewer/display/viewport.hpp"

namespace starling::app {

/// `left` is where the picture starts, in the window's coordinates.
void show_help(float left);

/// Rings the picked particle, if any, and lists what is known of it.
void show_inspector(const Viewport& viewport, float left);

}  // namespace starling::app
