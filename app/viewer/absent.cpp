// Stands in for the viewer in a build that has none.
#include <stdexcept>

#include "app/viewer/viewer.hpp"

namespace starling::app {
namespace {

constexpr const char* no_viewer =
    "this build has no viewer (STARLING_VIEWER is off); `starling render` makes pictures";

}  // namespace

bool display_available() { return false; }

// NOLINTNEXTLINE(performance-unnecessary-value-param): the real viewer keeps it
void run_viewer(sim::Scene /*scene*/, const sim::DeviceChoice& /*device*/, const ViewerOptions& /*options*/) {
  throw std::runtime_error(no_viewer);
}

std::unique_ptr<Audience> invite_audience(const sim::Scene& /*scene*/, const sim::DeviceChoice& /*device*/,
                                          std::uint16_t /*port*/) {
  throw std::runtime_error(no_viewer);
}

}  // namespace starling::app
