// Joins the copies of `starling run` that mpirun or srun has started into one run.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "sim/device.hpp"

namespace starling::app {

struct Launch {
  bool has_served = false;                            ///< This copy was not the leader, and its work is done.
  std::shared_ptr<sim::detail::Crew> crew = nullptr;  ///< The leader's. Null for a copy that runs alone.
  std::vector<std::string> notes = {};
  bool shares_gpus = false;
};

/// Copies with different arguments or folders are separate runs.
Launch join_launch(std::span<const char* const> arguments);

}  // namespace starling::app
