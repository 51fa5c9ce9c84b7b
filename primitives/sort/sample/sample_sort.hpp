// A sample sort (Frazer & McKellar 1970, J. ACM 17, 496) for long keys on the GPU. It moves each item two or
// three times, where a radix sort moves it once for every byte of the key.
//
// The input is sampled, then the sample is, and so on (level.hpp). The smallest level is sorted directly.
// Each sorted level supplies the splitters that distribute the next larger one into buckets, and each bucket
// is then sorted in shared memory.
#pragma once

#include "primitives/executor/environment.hpp"
#include "primitives/sort/sample/bucket_kernel.hpp"
#include "primitives/sort/sample/counting_kernel.hpp"
#include "primitives/sort/sample/deal_kernel.hpp"

namespace starling::primitives::detail {

/// The largest input. Two distribution passes, to rows and then to buckets, reach at most window² buckets.
template <class Tuning>
inline constexpr std::uint64_t most_sample_sorted =
    std::uint64_t{1} << at_most(
        2 * Tuning::window_bits + Tuning::sample_gap_bits + Tuning::bucket_sample_bits, 30);

template <class Task, class Offset, class Env>
void sample_sort(const Task& task, Count<Offset> count, const Env& env) {
  using Tuning = typename Env::Tuning;
  using Level = SortLevel<Tuning, Task>;
  using Counting = CountingSortKernel<Tuning, Task, Offset>;
  const auto capacity = [&](unsigned level) {
    return static_cast<Index>(count.capacity() >> (Level::gap_bits * level));
  };
  const auto buckets_of = [&](unsigned level) { return Level::buckets_for(capacity(level)); };
  unsigned top = 0;
  while (capacity(top) > Counting::most_items) ++top;

  // Each level below the top needs a counter for each bucket and each row, one for the progress of each of
  // two kernels, and one for the stray splitters of the level above.
  Index counter_count = 0;
  for (unsigned level = 0; level < top; ++level) counter_count += buckets_of(level) + Level::window + 3;
  const std::size_t most_buckets = top > 0 ? buckets_of(0) : 0;
  // A level's sorted sample is read while the next is written, so odd and even levels have their own room.
  const Temporaries<Index, Index, SortRecord, SortRecord, SortRecord, SortRecord, Index, Index, Index> room(
      env.resource(), 1, counter_count, capacity(1) + buckets_of(0), capacity(2) + buckets_of(1),
      most_buckets > Level::window ? RowShape<Level>::most_records(buckets_of(0)) : 0,
      most_buckets * Buckets<Level>::room, most_buckets + 1, most_buckets * Buckets<Level>::lists,
      capacity(0));
  if (room.is_size_query()) return;
  const auto [input_size, counters, odd, even, row_records, records, starts, list_heads, next_in_list] =
      room.arrays();

  Index* unused = counters;
  const auto take_counters = [&](Index size) { return std::exchange(unused, unused + size); };
  const unsigned bits = task.order.bits();
  Level level{
      task, ~std::uint64_t{0} >> (bits - 1) >> 1U, 64 - task.order.begin() - bits, top, input_size, {}, {}};
  const auto enter = [&, odd = odd, even = even](unsigned number) {
    SortRecord* samples = number % 2 == 1 ? odd : even;
    level.number = number;
    level.above = level.own;
    level.own =
        number == 0 ? SortedSample{} : SortedSample{samples, samples + capacity(number), take_counters(1)};
  };

  auto& executor = env.executor();
  enter(top);
  executor.launch(Counting{level, count, counters, counter_count, list_heads},
                  at_least(divide_up(capacity(top), Counting::warps * Counting::targets_per_warp),
                           divide_up(buckets_of(0) * Buckets<Level>::lists, 8 * Counting::threads)));
  while (level.number > 0) {
    enter(level.number - 1);
    const Index bucket_count = buckets_of(level.number);
    const Buckets<Level> buckets{records, take_counters(bucket_count), starts, list_heads, next_in_list};
    const BucketRows rows{row_records, take_counters(Level::window)};
    const auto deal = [&]<unsigned items_per_thread>() {
      using Deal = DealKernel<Tuning, Task, items_per_thread>;
      const Index tiles = divide_up(capacity(level.number), Deal::tile_size);
      if (bucket_count > Level::window) executor.launch(Deal{level, buckets, rows, true, nullptr}, tiles);
      executor.launch(Deal{level, buckets, rows, false, take_counters(1)}, tiles);
    };
    // Smaller tiles spread a short level over more of the card.
    if (bucket_count <= Level::window / 4) {
      deal.template operator()<divide_up(Tuning::deal_items, 4)>();
    } else {
      deal.template operator()<Tuning::deal_items>();
    }
    executor.launch(BucketKernel<Tuning, Task>{level, buckets, take_counters(1)}, bucket_count);
  }
}

}  // namespace starling::primitives::detail
