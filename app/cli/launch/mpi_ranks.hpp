// Ranks that are MPI processes. Messages in a GPU's memory go through the host's.
#pragma once

#include <memory>

#include "sim/ranks/ranks.hpp"

namespace starling::app {

struct MpiWorld {
  std::unique_ptr<sim::detail::Ranks> ranks;  ///< MPI ends with it.
  unsigned rank_on_node = 0;
  unsigned ranks_on_node = 1;
};

/// Once in a process. A message goes in pieces of at most `largest_piece` bytes.
MpiWorld start_mpi(std::size_t largest_piece);

}  // namespace starling::app
