// Onesweep's first kernel: builds the digit histograms of all passes in one read of the keys. It also clears
// the status words (the board) for the first pass's look-back.
#pragma once

#include "primitives/core/atomic.hpp"
#include "primitives/core/count.hpp"
#include "primitives/sort/radix/passes.hpp"

namespace starling::primitives::detail {

template <class Tuning, class Keys, class Offset>
struct HistogramKernel {
  using Key = ValueOf<Keys>;
  static constexpr unsigned radix = 1U << Tuning::radix_bits;
  static constexpr unsigned threads = Tuning::radix_threads;
  static constexpr unsigned blocks_per_multiprocessor = 1024 / at_least(threads, 256);
  static constexpr unsigned most_passes = divide_up(KeyOrder<Key>::key_bits, Tuning::radix_bits);
  static constexpr unsigned run = sizeof(Key) == 8 ? 2 : 4;
  static constexpr unsigned rows = 4;
  static constexpr unsigned tile_size = threads * rows * run;

  struct Shared {
    Index counts[most_passes][radix];
  };

  Keys keys;
  KeyOrder<Key> order;
  Count<Offset> count;
  Offset* histograms;  ///< [pass][digit], zeroed before the kernel.
  Offset* board;       ///< [tile][digit]
  unsigned board_tile_size;

  template <class Context>
  STARLING_DEVICE void operator()(const Context& context, Shared& shared) const {
    const Offset end = count.value();
    const std::uint64_t words = std::uint64_t{divide_up(end, board_tile_size)} * radix;
    for (std::uint64_t word = context.block() * threads + context.thread(); word < words;
         word += context.blocks() * threads) {
      board[word] = 0;
    }

    Index* counts = &shared.counts[0][0];
    for (unsigned bin = context.thread(); bin < most_passes * radix; bin += threads) counts[bin] = 0;
    context.sync_block();
    const bool aligned = is_aligned<run>(keys, 0);
    for (Offset tile = context.block(); tile < divide_up(end, tile_size); tile += context.blocks()) {
      const Offset first = tile * tile_size + context.thread() * run;
      if (aligned && end - tile * tile_size >= tile_size) {
        count_tile<true>(shared, first, end);
      } else {
        count_tile<false>(shared, first, end);
      }
    }
    context.sync_block();
    for (unsigned bin = context.thread(); bin < most_passes * radix; bin += threads) {
      if (counts[bin] > 0) atomic_add(&histograms[bin], counts[bin]);
    }
  }

 private:
  template <bool whole>
  STARLING_DEVICE void count_tile(Shared& shared, Offset first, Offset end) const {
    Run<Key, run> loaded[rows];
    STARLING_UNROLL
    for (unsigned row = 0; row < rows; ++row)
      loaded[row] = load_run<run, whole, Keys, Offset>(keys, first + row * threads * run, end);
    for (unsigned pass = 0; pass < passes_for<Tuning::radix_bits>(order); ++pass) {
      const Digit digit = digit_of_pass<Tuning::radix_bits>(order, pass);
      STARLING_UNROLL
      for (unsigned item = 0; item < rows * run; ++item) {
        if (whole || first + item / run * threads * run + item % run < end) {
          atomic_add(&shared.counts[pass][digit.of(order.encode(loaded[item / run][item % run]))], 1);
        }
      }
    }
  }
};

}  // namespace starling::primitives::detail
