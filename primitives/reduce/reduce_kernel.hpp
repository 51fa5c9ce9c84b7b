// Each block combines a fixed share of the input into one value.
#pragma once

#include <cstddef>

#include "primitives/cooperative/warp.hpp"

namespace starling::primitives::detail {

template <unsigned block_threads, class Input, class Output, class T, class Operator>
struct ReduceKernel {
  static constexpr unsigned threads = block_threads;
  static constexpr unsigned blocks_per_multiprocessor = sizeof(T) > 16 ? 2 : 4;

  struct Shared {
    T warp_totals[threads / warp_size];
  };

  Input input;
  Count count;
  Output block_totals;
  Index shares;  ///< Fixed by the capacity and not by the grid, so that the order of a sum is too.
  T identity;
  Operator combine;

  template <class Context>
  STARLING_DEVICE void operator()(const Context& context, Shared& shared) const {
    const std::size_t items = count.value();
    const std::size_t stride = std::size_t{shares} * threads;
    for (Index share = context.block(); share < shares; share += context.blocks()) {
      T total = identity;
      for (std::size_t item = share * threads + context.thread(); item < items; item += stride) {
        total = combine(total, static_cast<T>(input[static_cast<Index>(item)]));
      }
      total = warp_reduce(context, total, combine);
      if (context.lane() == 0) shared.warp_totals[context.warp()] = total;
      context.sync_block();
      if (context.thread() == 0) {
        for (unsigned warp = 1; warp < threads / warp_size; ++warp) {
          total = combine(total, shared.warp_totals[warp]);
        }
        block_totals[share] = total;
      }
      context.sync_block();
    }
  }
};

}  // namespace starling::primitives::detail
