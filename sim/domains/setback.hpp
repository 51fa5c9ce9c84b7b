// Why the ranks must run a stage again.
#pragma once

#include "primitives/core/portability.hpp"

namespace starling::sim::detail {

struct Setback {
  bool is_short = false;  ///< Some rank lacks room. All know it, and have left the rest of the stage undone.
  // What this rank needs room for.
  Index owned = 0;
  Index particles = 0;  ///< With the imports.
  Index nodes = 0;
};

}  // namespace starling::sim::detail
