// Where a run goes: on which ranks, and on what kind of device.
#pragma once

#include <functional>

#include "app/cli/commands.hpp"

namespace starling::app {

struct Workplace {
  sim::detail::Processors processors;
  sim::DeviceChoice device;  ///< With the line that says so.
};

/// Calls it on this process's ranks, and returns the first one's exit status.
int at_workplace(const SceneOptions& scene_options, const RunOptions& options,
                 const std::function<int(const Workplace&)>& work);

}  // namespace starling::app
