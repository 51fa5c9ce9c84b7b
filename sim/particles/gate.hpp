// How a step stops itself without the host. Every kernel's count derives from the gate's, so once the gate is
// closed the rest of the queue does nothing. The host learns why from a readback, makes room and resumes.
#pragma once

#include <cstdint>

#include "primitives/core/count.hpp"

namespace starling::sim::detail {

enum class Shortage : std::uint8_t { none, tree_nodes, interaction_lists, fine_keys };

struct Gate {
  Index particles;    ///< All of them while open, zero while closed.
  Shortage shortage;  ///< Sticky: it keeps later steps closed too.
  Index needed;

  STARLING_INLINE void close(Shortage what, Index room_needed) {
    particles = 0;
    shortage = what;
    needed = room_needed;
  }
};

}  // namespace starling::sim::detail
