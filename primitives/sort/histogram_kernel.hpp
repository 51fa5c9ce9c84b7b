// The sort's first kernel: counts every pass's digits in one read, and clears the passes' look-back words.
#pragma once

#include <cstddef>

#include "primitives/core/atomic.hpp"
#include "primitives/core/iterators.hpp"
#include "primitives/sort/digits.hpp"

namespace starling::primitives::detail {

template <unsigned digit_bits, class Keys>
struct HistogramKernel {
  static constexpr unsigned threads = Digits<digit_bits>::radix;
  static constexpr unsigned blocks_per_multiprocessor = 4;
  static constexpr unsigned most_passes = divide_up<unsigned>(8 * sizeof(ValueOf<Keys>), digit_bits);
  static constexpr unsigned loads_in_flight = 4;

  struct Shared {
    Index counts[most_passes][threads];
  };

  Keys keys;
  Count count;
  Digits<digit_bits> digits;
  Index* histograms;  ///< [pass][digit], zeroed before the kernel.
  Index* look_back;   ///< [tile][pass][digit]
  Index tile_size;

  template <class Context>
  STARLING_DEVICE void operator()(const Context& context, Shared& shared) const {
    const Index items = count.value();
    const Index start = context.block() * threads + context.thread();
    const Index stride = context.blocks() * threads;
    const unsigned passes = digits.passes();

    const std::size_t words = std::size_t{divide_up(items, tile_size)} * passes * threads;
    for (std::size_t word = start; word < words; word += stride) look_back[word] = 0;

    for (unsigned pass = 0; pass < passes; ++pass) shared.counts[pass][context.thread()] = 0;
    context.sync_block();
    for (Index first = start; first < items; first += loads_in_flight * stride) {
      ValueOf<Keys> loaded[loads_in_flight] = {};
      STARLING_UNROLL
      for (unsigned load = 0; load < loads_in_flight; ++load) {
        if (first + load * stride < items) loaded[load] = keys[first + load * stride];
      }
      STARLING_UNROLL
      for (unsigned load = 0; load < loads_in_flight; ++load) {
        if (first + load * stride >= items) break;
        STARLING_UNROLL
        for (unsigned pass = 0; pass < most_passes; ++pass) {
          if (pass < passes) atomic_add(&shared.counts[pass][digits.of(loaded[load], pass)], 1);
        }
      }
    }
    context.sync_block();
    for (unsigned pass = 0; pass < passes; ++pass) {
      const Index found = shared.counts[pass][context.thread()];
      if (found > 0) atomic_add(&histograms[pass * threads + context.thread()], found);
    }
  }
};

}  // namespace starling::primitives::detail
