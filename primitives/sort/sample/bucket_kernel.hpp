// The sample sort's last step on each level: one block sorts each bucket in shared memory.
//
// The records do not move. Each gets a 32-bit tag, made of an order-preserving code (stretches.hpp) and the
// record's slot. A counting sort on the tags' leading bits groups them into cells, and each tag then finds
// its rank by counting the smaller tags in its cell. Full keys are compared only where codes are equal.
#pragma once

#include "primitives/cooperative/block.hpp"
#include "primitives/sort/sample/buckets.hpp"
#include "primitives/sort/sample/stretches.hpp"

namespace starling::primitives::detail {

template <class Tuning, class Task>
struct BucketKernel {
  using Level = SortLevel<Tuning, Task>;
  static constexpr unsigned threads = Tuning::threads;
  static constexpr unsigned blocks_per_multiprocessor = 5;
  static constexpr unsigned room = Buckets<Level>::room;
  static constexpr unsigned rows = divide_up(room, threads);
  static constexpr Index slot_mask = (2U << Level::bucket_bits) - 1;
  static constexpr unsigned cell_bits = Level::bucket_bits + 2;
  /// Two cells share a word, since there is no atomic addition of 16 bits.
  static constexpr unsigned words_per_thread = divide_up(1U << cell_bits, 2 * threads);
  static constexpr unsigned tags_per_step = 4;
  using CellWords = Run<Index, words_per_thread>;

  struct Shared {
    SortRecord records[room];
    Stretches<Level> stretches;
    union {
      CellWords cells[threads + 1];
      Index sorted_tags[room];
    };
    Index tags[room + tags_per_step];
    Index warp_totals[threads / warp_size];
    Index stretch_sizes[Stretches<Level>::count];
    Index gathered;
    Index next_buckets[2];
  };

  Level level;
  Buckets<Level> buckets;
  Index* tickets;  ///< Zero at first.

  template <class Context>
  STARLING_DEVICE void operator()(const Context& context, Shared& shared) const {
    const Index count = Level::buckets_for(level.size());
    // Buckets differ in cost, so a block takes all but its first from an atomic counter. It asks for the next
    // bucket before sorting this one, which hides the latency.
    for (Index bucket = context.block(), turn = 0; bucket < count; bucket = shared.next_buckets[turn++ % 2]) {
      if (context.thread() == threads - 1)
        shared.next_buckets[turn % 2] = context.blocks() + atomic_add(tickets, 1);
      const Index first = buckets.starts[bucket];
      const Index size = buckets.starts[bucket + 1] - first;
      if (context.thread() < shared.stretches.count)
        shared.stretches.load(level, bucket, count, context.thread());
      if (size > room) {
        sort_in_parts(context, shared, bucket, first, size);
        continue;
      }
      SortRecord records[rows] = {};
      for_each_row(context, size, [&](unsigned row, Index slot) STARLING_INLINE_LAMBDA {
        records[row] = buckets.records[bucket * room + slot];
      });
      for_each_row(context, size, [&](unsigned row, Index slot) STARLING_INLINE_LAMBDA {
        shared.records[slot] = records[row];
      });
      sort(context, shared, first, size);
    }
  }

 private:
  template <class Context, class Visit>
  STARLING_DEVICE static void for_each_row(const Context& context, Index size, const Visit& visit) {
    STARLING_UNROLL
    for (unsigned row = 0; row < rows; ++row) {
      if (row * threads + context.thread() < size) visit(row, row * threads + context.thread());
    }
  }

  /// Sorts the records in shared memory. It begins and ends with a barrier.
  template <class Context>
  STARLING_DEVICE void sort(const Context& context, Shared& shared, Index first, Index size) const {
    shared.cells[context.thread()] = {};
    if (context.thread() < tags_per_step) shared.tags[size + context.thread()] = ~Index{0};
    context.sync_block();
    Index* cell_words = shared.cells[0].items;
    Index tags[rows] = {};
    Index places[rows] = {};
    for_each_row(context, size, [&](unsigned row, Index slot) STARLING_INLINE_LAMBDA {
      tags[row] = (shared.stretches.code_of(level.rank(shared.records[slot])) & ~slot_mask) | slot;
      const Index cell = tags[row] >> (32 - cell_bits);
      places[row] = atomic_add(cell_words + cell / 2, 1U << (cell % 2 * 16)) >> (cell % 2 * 16) & 0xffffU;
    });
    find_cell_starts(context, shared);

    using Half [[gnu::may_alias]] = std::uint16_t;
    const Half* cell_starts = reinterpret_cast<const Half*>(cell_words);
    for_each_row(context, size, [&](unsigned row, Index) STARLING_INLINE_LAMBDA {
      const Index cell = tags[row] >> (32 - cell_bits);
      const Index start = cell_starts[cell];
      shared.tags[start + places[row]] = tags[row];
      places[row] = start | Index{cell_starts[cell + 1]} << 16U;
    });
    context.sync_block();
    for_each_row(context, size, [&](unsigned row, Index) STARLING_INLINE_LAMBDA {
      Index place = places[row] & 0xffffU;
      // Tags past the cell's end are larger, so reading a few does no harm.
      STARLING_DO_NOT_UNROLL
      for (Index other = place; other < places[row] >> 16U; other += tags_per_step) {
        STARLING_UNROLL
        for (unsigned k = 0; k < tags_per_step; ++k) place += shared.tags[other + k] < tags[row] ? 1 : 0;
      }
      shared.sorted_tags[place] = tags[row];
    });
    context.sync_block();
    write(context, shared, first, size);
    context.sync_block();
  }

  template <class Context>
  STARLING_DEVICE static void find_cell_starts(const Context& context, Shared& shared) {
    context.sync_block();
    CellWords words = shared.cells[context.thread()];
    Index both = 0;
    STARLING_UNROLL
    for (const Index word : words.items) both += word;
    Index start = block_exclusive_sum(context, (both & 0xffffU) + (both >> 16U), shared.warp_totals);
    STARLING_UNROLL
    for (Index& word : words.items) {
      const Index sizes = word;
      word = start * 0x10001U + (sizes << 16U);
      start += sizes * 0x10001U >> 16U;
    }
    shared.cells[context.thread()] = words;
    if (context.thread() == threads - 1) shared.cells[threads][0] = start;
    context.sync_block();
  }

  template <class Context>
  STARLING_DEVICE void write(const Context& context, const Shared& shared, Index first, Index size) const {
    Index strays = 0;
    // Warps write whole cache lines.
    for (Index aligned = context.thread(); aligned < size + first % warp_size; aligned += threads) {
      Index place = aligned - first % warp_size;
      if (place >= size) continue;
      const Index tag = shared.sorted_tags[place];
      const SortRecord record = shared.records[tag & slot_mask];
      const auto ties_with = [&](Index other) STARLING_INLINE_LAMBDA {
        return other < size && (shared.sorted_tags[other] ^ tag) <= slot_mask;
      };
      if (ties_with(place - 1) || ties_with(place + 1)) [[unlikely]] {
        // A galloping search brackets the tags with this code. Overshooting does no harm.
        Index below = 1;
        Index above = 1;
        while (ties_with(place - below)) below *= 2;
        while (ties_with(place + above)) above *= 2;
        const Index end = at_most(place + above, size);
        place -= at_most(below - 1, place);
        for (Index other = place; other < end; ++other) {
          place +=
              level.rank(shared.records[shared.sorted_tags[other] & slot_mask]) < level.rank(record) ? 1 : 0;
        }
      }
      level.write(first + place, record);
      strays += level.is_stray_splitter(first + place, record) ? 1 : 0;
    }
    if (level.number == 0) return;
    strays = context.sum(strays);
    if (context.lane() == 0 && strays > 0) atomic_add(level.own.strays, strays);
  }

  /// Sorts a bucket that is too large for shared memory in parts, each of as many whole stretches as fit.
  template <class Context>
  STARLING_DEVICE void sort_in_parts(const Context& context, Shared& shared, Index bucket, Index first,
                                     Index size) const {
    constexpr unsigned stretches = Stretches<Level>::count;
    const auto for_each_record = [&](const auto& visit) STARLING_INLINE_LAMBDA {
      buckets.for_each(level, bucket, size, context.thread(), threads,
                       [&](const SortRecord& record) STARLING_INLINE_LAMBDA {
                         visit(record, shared.stretches.number_of(level.rank(record)));
                       });
    };
    if (context.thread() < stretches) shared.stretch_sizes[context.thread()] = 0;
    context.sync_block();
    for_each_record([&](const SortRecord&, Index stretch)
                        STARLING_INLINE_LAMBDA { atomic_add(&shared.stretch_sizes[stretch], 1); });
    for (Index begin = 0, end = 0, done = 0; begin < stretches; begin = end) {
      if (context.thread() == 0) shared.gathered = 0;
      context.sync_block();
      Index part = shared.stretch_sizes[end++];
      while (end < stretches && part + shared.stretch_sizes[end] <= room) part += shared.stretch_sizes[end++];
      for_each_record([&](const SortRecord& record, Index stretch) STARLING_INLINE_LAMBDA {
        if (stretch < begin || stretch >= end) return;
        if (part <= room) {
          shared.records[atomic_add(&shared.gathered, 1)] = record;
        } else {
          level.write(first + count_earlier(bucket, size, record), record);
        }
      });
      sort(context, shared, first + done, part <= room ? part : 0);
      done += part;
    }
  }

  /// A record's rank in its bucket, by brute force. It is the fallback for a single stretch that is too large
  /// for shared memory, which about one in ten billion is.
  [[nodiscard]] STARLING_DEVICE Index count_earlier(Index bucket, Index size,
                                                    const SortRecord& record) const {
    Index earlier = 0;
    buckets.for_each(level, bucket, size, 0, 1, [&](const SortRecord& other) STARLING_INLINE_LAMBDA {
      earlier += level.rank(other) < level.rank(record) ? 1 : 0;
    });
    return earlier;
  }
};

}  // namespace starling::primitives::detail
