// The panel's tab of measurements.
#pragma once

#include "app/viewer/display/viewport.hpp"
#include "app/viewer/session/runner.hpp"

namespace starling::app {

void show_instruments(Runner& runner, const Viewport& viewport, const sim::DeviceChoice& device);

}  // namespace starling::app
