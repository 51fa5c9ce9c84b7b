// Ranks that are threads of one process. Each copies what is meant for it straight from the sender's memory.
#pragma once

#include <memory>
#include <vector>

#include "sim/ranks/ranks.hpp"

namespace starling::sim::detail {

/// One for each thread. Once one has abandoned the others, all rounds throw its cause.
std::vector<std::unique_ptr<Ranks>> make_thread_ranks(unsigned size);

}  // namespace starling::sim::detail
