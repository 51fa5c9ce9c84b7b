// The panel's tab of measurements.
#pragma once

#include "app/viewer/runner.hpp"
#include "app/viewer/viewport.hpp"

namespace starling::app {

void show_instruments(Runner& runner, const Viewport& viewport, const sim::DeviceChoice& device);

}  // namespace starling::app
