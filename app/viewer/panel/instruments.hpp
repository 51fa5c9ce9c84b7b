// The panel's tab of measurements.
#pragma once

#include <vector>

#include "app/plot/plot.hpp"
#include "app/viewer/display/viewport.hpp"
#include "app/viewer/session/runner.hpp"

namespace starling::app {

class Instruments {
 public:
  /// `runner` is null if the run cannot be steered.
  void show(const SessionStatus& status, Runner* runner, Viewport& viewport, const sim::DeviceChoice& device);

 private:
  std::vector<Graph> profiles_;
  Clock::time_point profiled_at_;
};

}  // namespace starling::app
