#pragma once

#include <algorithm>

#include "primitives/core/environment.hpp"
#include "primitives/executor/chunks.hpp"
#include "primitives/reduce/reduce_kernel.hpp"

namespace starling::primitives {

/// Combines `count` items into `output[0]`; no items give `identity`. The operator must commute. For a given
/// back end and capacity the order is fixed, so floating-point results repeat.
template <class Input, class Output, class T, class Operator, class Env>
void reduce(Input input, Count count, Output output, T identity, Operator combine, Env& env) {
  if constexpr (Env::cooperative) {
    constexpr unsigned threads = Env::Tuning::threads;
    constexpr Index fewest_items_per_thread = 2;
    const Index shares = std::clamp(divide_up(count.capacity(), threads * fewest_items_per_thread), Index{1},
                                    Env::Tuning::most_reduce_blocks);
    auto [totals] = env.template temporaries<T>(shares);
    env.executor().launch(detail::ReduceKernel<threads, Input, T*, T, Operator>{input, count, totals, shares,
                                                                                identity, combine},
                          shares);
    env.executor().launch(detail::ReduceKernel<threads, const T*, Output, T, Operator>{totals, shares, output,
                                                                                       1, identity, combine},
                          1);
  } else {
    const detail::Chunks chunks{count.value()};
    T* totals = std::get<0>(env.template temporaries<T>(detail::Chunks{count.capacity()}.count()));
    env.executor().for_each_task(chunks.count(), [&](Index chunk) {
      totals[chunk] = detail::fold_chunk<T>(input, chunks, chunk, combine);
    });
    T total = identity;
    for (Index chunk = 0; chunk < chunks.count(); ++chunk) total = combine(total, totals[chunk]);
    output[0] = total;
  }
}

}  // namespace starling::primitives
