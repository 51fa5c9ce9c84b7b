// `reduce` adds up its items in the order of a binary tree. Ranks that each reduce whole subtrees of that,
// and then join them, find the very bits of a single rank, wherever their items begin.
#pragma once

#include <array>
#include <bit>
#include <span>
#include <vector>

#include "sim/ranks/stretch.hpp"

namespace starling::sim::detail {

/// Cuts a stretch into subtrees, of at most `largest` items, which is a power of two.
inline std::vector<Stretch> subtrees_of(const Stretch& items, std::uint64_t largest) {
  std::vector<Stretch> subtrees;
  for (std::uint64_t first = items.first; first < items.end; first = subtrees.back().end) {
    const std::uint64_t aligned = std::uint64_t{1} << std::countr_zero(first | largest);
    subtrees.push_back({first, first + std::min(aligned, std::bit_floor(items.end - first))});
  }
  return subtrees;
}

template <class T>
class PairwiseTotal {
 public:
  /// Each subtree must follow the last.
  void add(Stretch items, T total) {
    for (; size_ > 0; --size_) {
      const Subtree& left = subtrees_[size_ - 1];
      if (left.items.size() != items.size() || left.items.first % (2 * items.size()) != 0) break;
      items.first = left.items.first;
      total = left.total + total;
    }
    subtrees_[size_++] = {items, total};
  }

  void add(const PairwiseTotal& next) {
    for (const Subtree& subtree : std::span(next.subtrees_).first(next.size_))
      add(subtree.items, subtree.total);
  }

  [[nodiscard]] T added_to(const T& initial) const {
    if (size_ == 0) return initial;
    T total = subtrees_[size_ - 1].total;
    for (std::size_t i = size_ - 1; i-- > 0;) total = subtrees_[i].total + total;
    return initial + total;
  }

 private:
  struct Subtree {
    Stretch items;
    T total;
  };

  std::array<Subtree, 64> subtrees_{};  ///< A rank's grow and then shrink, to at most 2^29.
  std::size_t size_ = 0;
};

}  // namespace starling::sim::detail
