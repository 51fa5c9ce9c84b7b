// A look-back's board and the counter that hands out tiles, which need no clearing between launches. That
// halves the launches of a scan, a select or a reduce-by-key, and launches are most of a short one's time.
//
// The counter's upper half numbers the launch, which tags the words that it writes with that number.
#pragma once

#include <span>

#include "primitives/core/atomic.hpp"

namespace starling::primitives::detail {

struct ReusableBoard {
  struct Draw {
    Index ticket;
    std::uint32_t tag;  ///< Never zero.
  };

  std::uint64_t* counter;
  std::uint64_t* words;
  Index size;

  /// The memory must be zero before the first launch.
  static ReusableBoard in(std::span<std::uint64_t> memory) {
    return {memory.data(), memory.data() + 1, static_cast<Index>(memory.size() - 1)};
  }

  /// The launch must draw exactly `draws` times, and write the first `words_written()` words.
  template <class WordsWritten>
  STARLING_DEVICE Draw draw(Index draws, const WordsWritten& words_written) const {
    const std::uint64_t drawn = atomic_add(counter, 1);
    const auto ticket = static_cast<Index>(drawn);
    const auto launch = static_cast<std::uint32_t>(drawn >> 32U);
    if (ticket + 1 == draws) {
      store_relaxed(counter, std::uint64_t{launch + 1} << 32U);
      // Each word is renewed in turn, long before its tag comes round again.
      if (size > 0 && launch % size >= words_written()) words[launch % size] = 0;
    }
    return {ticket, launch | 1U << 31U};
  }
};

}  // namespace starling::primitives::detail
