// The sizes that the tree and its walks start with.
#pragma once

#include <cstddef>

#include "primitives/core/portability.hpp"

namespace starling::sim::detail {

/// Too little costs time and changes no result.
struct Capacities {
  Index leaves;
  Index list_chunks;

  static Capacities usual_for(std::size_t particles) {
    return {static_cast<Index>(particles / 16 + 64), static_cast<Index>(particles / 6 + (1U << 15U))};
  }
};

}  // namespace starling::sim::detail
