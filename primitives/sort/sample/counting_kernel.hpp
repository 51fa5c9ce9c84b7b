// The sample sort's base case: a rank sort of the smallest level, in which each item counts the items that
// sort before it. As the first kernel, it also reads the input's count and clears the counters.
#pragma once

#include "primitives/cooperative/warp.hpp"
#include "primitives/core/count.hpp"
#include "primitives/sort/sample/buckets.hpp"

namespace starling::primitives::detail {

template <class Tuning, class Task, class Offset>
struct CountingSortKernel {
  using Level = SortLevel<Tuning, Task>;
  static constexpr unsigned threads = 2 * Tuning::threads;
  static constexpr unsigned warps = threads / warp_size;
  static constexpr unsigned blocks_per_multiprocessor = 1;
  static constexpr unsigned most_items = 1U << Tuning::counting_sort_bits;
  static constexpr unsigned rows = divide_up(most_items, threads);
  static constexpr unsigned targets_per_warp = 2;

  struct Shared {
    std::uint64_t words[rows * threads];
  };

  Level level;
  Count<Offset> count;
  Index* counters;
  Index counter_count;
  Index* list_heads;

  template <class Context>
  STARLING_DEVICE void operator()(const Context& context, Shared& shared) const {
    const Index start = context.block() * threads + context.thread();
    for (Index counter = start; counter < counter_count; counter += context.blocks() * threads)
      counters[counter] = 0;
    const auto input_size = static_cast<Index>(count.value());
    if (start == 0) *level.input_size = input_size;
    // Any value would do, but compute-sanitizer objects to exchanging one that was never written.
    const Index heads = level.number > 0 ? Level::buckets_for(input_size) * Buckets<Level>::lists : 0;
    for (Index head = start; head < heads; head += context.blocks() * threads) list_heads[head] = 0;
    const Index size = input_size >> (Tuning::sample_gap_bits * level.number);
    if (context.block() * warps * targets_per_warp >= size) return;

    SortRecord loaded[rows];
    level.load(context.thread(), threads, size, loaded);
    STARLING_UNROLL
    for (unsigned row = 0; row < rows; ++row)
      shared.words[row * threads + context.thread()] = level.rank(loaded[row]).word;
    context.sync_block();
    for (Index first = (context.block() * warps + context.warp()) * targets_per_warp; first < size;
         first += context.blocks() * warps * targets_per_warp) {
      SortRecord mine[1];
      level.load(first + context.lane() % targets_per_warp, 0, size, mine);
      std::uint64_t targets[targets_per_warp];
      Index earlier[targets_per_warp] = {};
      STARLING_UNROLL
      for (unsigned k = 0; k < targets_per_warp; ++k) targets[k] = shared.words[at_most(first + k, size - 1)];
      const auto count_in = [&](Index begin, Index end, const auto& is_earlier) STARLING_INLINE_LAMBDA {
        for (Index item = begin + context.lane(); item < at_most(end, size); item += warp_size) {
          STARLING_UNROLL
          for (unsigned k = 0; k < targets_per_warp; ++k)
            earlier[k] += is_earlier(shared.words[item], item, k) ? 1 : 0;
        }
      };
      // Samples keep the input's order, so their positions break ties as the input's indices would.
      count_in(0, first, [&](std::uint64_t word, Index, unsigned k) { return word <= targets[k]; });
      count_in(first, first + warp_size, [&](std::uint64_t word, Index item, unsigned k) {
        return Rank{word, item} < Rank{targets[k], first + k};
      });
      count_in(first + warp_size, size,
               [&](std::uint64_t word, Index, unsigned k) { return word < targets[k]; });
      STARLING_UNROLL
      for (unsigned k = 0; k < targets_per_warp; ++k) {
        const Index place = context.sum(earlier[k]);
        if (context.lane() == k && first + k < size) level.write(place, mine[0]);
      }
    }
  }
};

}  // namespace starling::primitives::detail
