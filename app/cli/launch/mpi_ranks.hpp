// Ranks that are MPI processes.
#pragma once

#include <memory>

#include "sim/ranks/ranks.hpp"

namespace starling::app {

struct MpiOptions {
  std::size_t largest_piece;  ///< Of a message, in bytes.
  bool is_cuda_aware;         ///< Otherwise messages in a GPU's memory go through the host's.
};

struct MpiWorld {
  std::unique_ptr<sim::detail::Ranks> ranks;  ///< MPI ends with it; if it has been abandoned, the whole job.
  unsigned rank_on_host = 0;
};

/// Once in a process.
MpiWorld start_mpi(const MpiOptions& options);

}  // namespace starling::app
