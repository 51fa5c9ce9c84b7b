// How the CPU algorithms split their input. The split does not depend on the number of threads, so neither
// does a floating-point result.
#pragma once

#include <algorithm>

#include "primitives/core/count.hpp"

namespace starling::primitives::detail {

struct Chunks {
  static constexpr Index size = 8192;
  Index items;

  [[nodiscard]] Index count() const { return divide_up(items, size); }
  [[nodiscard]] static Index begin(Index chunk) { return chunk * size; }
  [[nodiscard]] Index end(Index chunk) const { return begin(chunk) + std::min(size, items - begin(chunk)); }
};

/// The items of one chunk, combined from left to right.
template <class T, class Input, class Operator>
T fold_chunk(const Input& input, const Chunks& chunks, Index chunk, const Operator& combine) {
  T total = input[Chunks::begin(chunk)];
  for (Index item = Chunks::begin(chunk) + 1; item < chunks.end(chunk); ++item) {
    total = combine(total, static_cast<T>(input[item]));
  }
  return total;
}

}  // namespace starling::primitives::detail
