// How a step steers itself without the host. Every launch is queued every time, and looks here to see whether
// it has work. When room runs out the gate closes; the host learns why from a readback, and resumes.
#pragma once

#include <cstdint>

#include "primitives/core/count.hpp"

namespace starling::sim::detail {

/// A time level: each has half the step of the one before.
using Level = std::uint8_t;

enum class Shortage : std::uint8_t { none, tree_nodes, interaction_lists, fine_keys, particles };

struct Gate {
  Shortage shortage = Shortage::none;  ///< Sticky: it keeps later steps closed too.
  Index needed = 0;

  bool is_open = false;
  bool is_rebuilding = false;    ///< Otherwise the particles keep their order, and the tree its shape.
  Level first_active_level = 0;  ///< Particles on this time level or a deeper one get forces.

  // In a sparse substep only the leaves with particles that begin or end a step are touched; see
  // sim/tree/coasting.hpp.
  bool is_sparse = false;
  bool is_dense = false;    ///< Open and not sparse.
  bool must_coast = false;  ///< Sparse and not resumed.
  bool may_coast = false;   ///< Few are active, so the next substep may be sparse. Set in any that is.
  Level first_live_level = 0;
  double coasted = 0;  ///< The drift factor from the end of the last dense substep to the end of this one.

  STARLING_INLINE void shut() { is_open = is_rebuilding = is_sparse = is_dense = must_coast = false; }

  STARLING_INLINE void close(Shortage what, Index room_needed) {
    shut();
    shortage = what;
    needed = room_needed;
  }
};

}  // namespace starling::sim::detail
