// Stands in for the viewer in a build that has none.
#include <stdexcept>

#include "app/viewer/viewer.hpp"

namespace starling::app {

bool display_available() { return false; }

// NOLINTNEXTLINE(performance-unnecessary-value-param): the real viewer keeps it
void run_viewer(sim::Scene /*scene*/, const sim::DeviceChoice& /*device*/) {
  throw std::runtime_error(
      "this build has no viewer (STARLING_VIEWER is off); `starling render` makes pictures");
}

}  // namespace starling::app
