// The panel's tab for the look of the picture.
#pragma once

#include "app/viewer/display/viewport.hpp"
#include "app/viewer/panel/controls.hpp"

namespace starling::app {

void show_picture_tab(const SessionStatus& status, Viewport& viewport, Controls& controls);

}  // namespace starling::app
