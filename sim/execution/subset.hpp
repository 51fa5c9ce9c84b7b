// Some or all of the indices below a limit, in order.
#pragma once

#include "primitives/core/count.hpp"

namespace starling::sim::detail {

struct Subset {
  const Index* items = nullptr;  ///< Null for the first `count`.
  simt::Count<Index> count{0};

  STARLING_INLINE Index operator[](Index place) const { return items != nullptr ? items[place] : place; }
};

}  // namespace starling::sim::detail
