// Segmented sort: sorts each segment of the input on its own. Segments must not overlap, and outputs outside
// all of them are left alone.
#pragma once

#include "primitives/iterators/segments.hpp"
#include "primitives/scan/scan.hpp"
#include "primitives/sort/sort.hpp"

namespace starling::primitives {
namespace detail {

inline constexpr unsigned largest_segment_to_count = 256;

/// A rank sort with one warp for each segment: each item counts the items that sort before it.
template <class Tuning, class Task, class SegmentList, class Offset>
struct ShortSegmentKernel {
  static constexpr unsigned threads = Tuning::threads;
  static constexpr unsigned warps = threads / warp_size;
  static constexpr unsigned blocks_per_multiprocessor = 4;
  using Word = typename KeyOrder<typename Task::Key>::Word;

  struct Shared {
    Word words[warps][largest_segment_to_count];
  };

  Task task;
  Word mask;
  SegmentList segments;
  Count<Offset> count;

  template <class Context>
  STARLING_DEVICE void operator()(const Context& context, Shared& shared) const {
    Word* words = shared.words[context.warp()];
    const std::uint64_t segment_count = segments.count();
    for (std::uint64_t segment = context.block() * warps + context.warp(); segment < segment_count;
         segment += context.blocks() * warps) {
      const Span<Offset> span = segments.within(segment, count.value());
      const auto size = static_cast<unsigned>(span.size);
      for (unsigned item = context.lane(); item < size; item += warp_size) {
        words[item] = task.order.encode(read(task.input.keys, span.first + item)) & mask;
      }
      context.sync_warp();
      for (unsigned item = context.lane(); item < size; item += warp_size) {
        const Word word = words[item];
        Offset place = span.first;
        for (unsigned other = 0; other < size; ++other)
          place += (other < item ? words[other] <= word : words[other] < word) ? 1 : 0;
        task.output.keys[place] = read(task.input.keys, span.first + item);
        task.output.values[place] = read(task.input.values, span.first + item);
      }
      context.sync_warp();
    }
  }
};

/// Segments of any size, as two stable sorts of everything: by key, and then by where the segment begins.
template <class Task, class SegmentList, class Offset>
struct LongSegments {
  Task task;
  SegmentList segments;
  Count<Offset> count;
  Span<Offset>* latest;  ///< Per item: the last segment to begin at or before it.
  Offset* by_key;
  Offset* by_segment;

  struct KeepLatest {
    STARLING_INLINE Span<Offset> operator()(const Span<Offset>& a, const Span<Offset>& b) const {
      return b.size > 0 ? b : a;
    }
  };

  [[nodiscard]] STARLING_INLINE bool is_inside(Offset item) const {
    return item - latest[item].first < latest[item].size;
  }

  /// The key of the second sort: where the item's segment begins. An item in no segment gets its own index,
  /// and so stays in place.
  STARLING_INLINE Offset operator()(Offset item) const { return is_inside(item) ? latest[item].first : item; }

  STARLING_INLINE void mark(std::uint64_t segment) const {
    const Span<Offset> span = segments.within(segment, count.value());
    if (span.size > 0) latest[span.first] = span;
  }

  STARLING_INLINE void gather(Offset place) const {
    if (!is_inside(place)) return;
    task.output.keys[place] = read(task.input.keys, by_segment[place]);
    task.output.values[place] = read(task.input.values, by_segment[place]);
  }

  template <class Env>
  void order(const Env& env, const SortOrder& key_order) const {
    inclusive_scan(latest, count, latest, KeepLatest{}, env.template with<Determinism::run_to_run>());
    sort_pairs(task.input.keys, counting(Offset{0}), count, discard(), by_key, env, key_order);
    sort_pairs(transform(by_key, *this), by_key, count, discard(), by_segment, env,
               SortOrder{0, bits_to_number(count.capacity())});
  }
};

template <class Work>
struct MarkSegment {
  Work work;
  STARLING_INLINE void operator()(std::uint64_t segment) const { work.mark(segment); }
};

template <class Work>
struct GatherItem {
  Work work;
  STARLING_INLINE void operator()(std::uint64_t place) const { work.gather(place); }
};

template <class Task, class SegmentList, class Offset, class Env>
void sort_segments(const Task& task, const SegmentList& segments, Count<Offset> count, const Env& env,
                   const SortOrder& order) {
  if constexpr (Env::cooperative) {
    if (env.largest_segment() <= largest_segment_to_count) {
      if (Temporaries<>(env.resource()).is_size_query()) return;
      using Kernel = ShortSegmentKernel<typename Env::Tuning, Task, SegmentList, Offset>;
      env.executor().launch(Kernel{task, task.order.mask(), segments, count},
                            divide_up(segments.segments.capacity(), Kernel::warps));
      return;
    }
  }
  using Work = LongSegments<Task, SegmentList, Offset>;
  SizeQuery inner;
  Work{task, segments, count, nullptr, nullptr, nullptr}.order(env.with(inner), order);
  const Offset capacity = count.capacity();
  const Temporaries<Span<Offset>, Offset, Offset, std::byte> room(env.resource(), capacity, capacity,
                                                                  capacity, inner.bytes());
  if (room.is_size_query()) return;
  const auto [latest, by_key, by_segment, bytes] = room.arrays();
  Storage storage(bytes, inner.bytes());

  const Work work{task, segments, count, latest, by_key, by_segment};
  env.executor().for_each(count, Zero<Span<Offset>>{latest});
  env.executor().for_each(segments.segments, MarkSegment<Work>{work});
  work.order(env.with(storage), order);
  env.executor().for_each(count, GatherItem<Work>{work});
}

}  // namespace detail

/// Sorts the pairs from begins[s] up to ends[s], for each segment s. All of them lie within `count`.
template <class Keys, class Values, class Size, class Begins, class Ends, class SegmentCount,
          class SortedKeys, class SortedValues, class Env>
void segmented_sort_pairs(Keys keys, Values values, Size count, Begins begins, Ends ends,
                          SegmentCount segments, SortedKeys sorted_keys, SortedValues sorted_values,
                          const Env& env, const SortOrder& order = {}) {
  const auto items = detail::count_in(count, env);
  const auto segment_count = detail::count_in(segments, env);
  using Task = detail::SortTask<Keys, Values, SortedKeys, SortedValues>;
  using List = detail::Segments<Begins, Ends, typename decltype(segment_count)::Offset,
                                typename decltype(items)::Offset>;
  detail::sort_segments(
      Task{{keys, values}, {sorted_keys, sorted_values}, detail::KeyOrder<typename Task::Key>(order)},
      List{begins, ends, segment_count, env.largest_segment(), env.executor().overflow()}, items, env, order);
}

template <class Keys, class Size, class Begins, class Ends, class SegmentCount, class SortedKeys, class Env>
void segmented_sort_keys(Keys keys, Size count, Begins begins, Ends ends, SegmentCount segments,
                         SortedKeys sorted_keys, const Env& env, const SortOrder& order = {}) {
  primitives::segmented_sort_pairs(keys, constant(detail::NoValue{}), count, begins, ends, segments,
                                   sorted_keys, discard(), env, order);
}

}  // namespace starling::primitives
