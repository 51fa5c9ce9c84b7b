// Finds an item's bin by searching the splitters. A bin is a bucket or a row of buckets, and a window is a
// range of consecutive bins whose splitters fit in shared memory.
#pragma once

#include "primitives/sort/sample/level.hpp"

namespace starling::primitives::detail {

struct Bins {
  const SortRecord* splitters;
  Index count;
  unsigned bucket_bits;  ///< log2 of the buckets in a bin.

  /// The splitter between bins `bin` - 1 and `bin`. For bin 0 and past the last bin, it is the highest rank.
  [[nodiscard]] STARLING_INLINE Rank splitter(Index bin) const {
    if (bin - 1 >= count - 1) return Rank::highest();
    const SortRecord record = splitters[(bin << bucket_bits) - 1];
    return {record.word, record.index};
  }

  /// The bin of `rank`. Each step waits for global memory, so the search is four-way and not binary.
  [[nodiscard]] STARLING_INLINE Index find(const Rank& rank) const {
    Index bin = 0;
    for (Index step = 1U << (divide_up(bits_to_number(count), 2) * 2) >> 2U; step > 0; step /= 4) {
      const Rank first = splitter(bin + step);
      const Rank second = splitter(bin + 2 * step);
      const Rank third = splitter(bin + 3 * step);
      bin += step * (Index{first < rank} + Index{second < rank} + Index{third < rank});
    }
    return bin;
  }
};

struct Window {
  Index first;
  unsigned bits;
  bool operator==(const Window&) const = default;

  [[nodiscard]] STARLING_INLINE Index size() const { return 1U << bits; }
};

/// A window's splitters as a binary search tree in breadth-first (Eytzinger) order, which spreads each level
/// over the banks of shared memory. The root is node 1. Node 0 is the window's upper bound, and node
/// window.size() its lower bound.
template <unsigned most_bins>
struct SplitterTree {
  std::uint64_t words[most_bins + 1];
  Index indices[most_bins + 1];

  STARLING_INLINE void load(const Bins& bins, Window window, Index thread, Index threads) {
    for (Index node = thread; node <= window.size(); node += threads) {
      const unsigned depth = bit_width(node | 1U) - 1;
      const Index bin = node == 0 || node == window.size()
                            ? window.size() - node
                            : (2 * (node - (1U << depth)) + 1) << (window.bits - 1 - depth);
      const Rank rank = bins.splitter(window.first + bin);
      words[node] = rank.word;
      indices[node] = rank.index;
    }
  }

  /// Each record's bin within the window, or the window's size if it lies outside.
  template <unsigned rows>
  STARLING_INLINE void find(Window window, const SortRecord (&records)[rows], std::uint64_t ignored_bits,
                            Index (&found)[rows]) const {
    // Nodes are counted in bytes here, which saves an instruction in every step.
    constexpr Index node_bytes = sizeof(words[0]);
    const auto word_at = [&](Index byte) STARLING_INLINE_LAMBDA {
      return *reinterpret_cast<const std::uint64_t*>(reinterpret_cast<const char*>(words) + byte);
    };
    STARLING_UNROLL
    for (Index& node : found) node = node_bytes;
    for (unsigned depth = 0; depth < window.bits; ++depth) {
      STARLING_UNROLL
      for (unsigned row = 0; row < rows; ++row)
        found[row] = 2 * found[row] + (word_at(found[row]) < records[row].word ? node_bytes : 0);
    }
    STARLING_UNROLL
    for (unsigned row = 0; row < rows; ++row) {
      const Rank rank{records[row].word | ignored_bits, records[row].index};
      found[row] /= node_bytes;
      // The search compared only keys. Repeat it with indices and bounds if the next splitter is not above
      // the key, or the key may lie below the window.
      const Index next = found[row] >> lowest_one(~found[row]) >> 1U;
      found[row] -= window.size();
      if (words[next] <= rank.word ||
          (found[row] == 0 && window.first > 0 && rank.word <= words[window.size()])) [[unlikely]] {
        found[row] = find_exactly(window, rank);
      }
    }
  }

 private:
  [[nodiscard]] STARLING_INLINE Index find_exactly(Window window, const Rank& rank) const {
    const auto is_after = [&](Index node)
                              STARLING_INLINE_LAMBDA { return Rank{words[node], indices[node]} < rank; };
    if (is_after(0) || (window.first > 0 && !is_after(window.size()))) return window.size();
    Index node = 1;
    while (node < window.size()) node = 2 * node + (is_after(node) ? 1 : 0);
    return node - window.size();
  }
};

}  // namespace starling::primitives::detail
