// Joins the copies of `starling run` that mpirun or srun has started into one run.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "sim/ranks/communicator.hpp"

namespace starling::app {

struct Launch {
  std::shared_ptr<sim::detail::Ranks> transport = nullptr;  ///< MPI ends with it.
  sim::detail::Communicator ranks = {};
  std::vector<std::string> notes = {};
};

/// Copies with different arguments or folders are separate runs. Mutes all but the first rank.
void join_launch(std::span<const char* const> arguments, Launch& launch);

}  // namespace starling::app
