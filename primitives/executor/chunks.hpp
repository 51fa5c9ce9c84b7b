// The CPU's algorithms split their input into chunks of a fixed power of two. Each chunk is then a subtree of
// the pairwise order, so results do not depend on the number of threads.
#pragma once

#include "primitives/core/bits.hpp"

namespace starling::primitives::detail {

template <class Offset>
struct Chunks {
  static constexpr Offset full_size = 8192;
  Offset items;

  [[nodiscard]] Offset count() const { return divide_up(items, full_size); }
  [[nodiscard]] static Offset begin(Offset chunk) { return chunk * full_size; }
  [[nodiscard]] Offset size(Offset chunk) const { return at_most(items - begin(chunk), full_size); }
  [[nodiscard]] Offset end(Offset chunk) const { return begin(chunk) + size(chunk); }
};

}  // namespace starling::primitives::detail
