// One pass of the Onesweep radix sort (Adinets & Merrill 2022), in one read and one write. A block sorts its
// tile by digit in shared memory. Thread d then finds where the tile's keys with digit d go in the output, by
// decoupled look-back over the earlier tiles.
#pragma once

#include "primitives/cooperative/block.hpp"
#include "primitives/core/count.hpp"
#include "primitives/sort/radix/passes.hpp"

namespace starling::primitives::detail {

template <class Tuning, unsigned rows, class Task, class Offset>
struct ScatterKernel {
  using Key = typename Task::Key;
  using Value = typename Task::Value;
  using Word = typename KeyOrder<Key>::Word;

  static constexpr unsigned radix = 1U << Tuning::radix_bits;
  static constexpr unsigned threads = Tuning::radix_threads;
  static constexpr unsigned blocks_per_multiprocessor = Tuning::radix_blocks;
  static constexpr unsigned warps = threads / warp_size;
  static constexpr unsigned tile_size = threads * rows;
  static_assert(threads >= radix);

  // The board holds the look-back's status words. Status and value share a word, so no fence is needed:
  //
  //   0                the tile has published nothing yet
  //   tile_count + n   n keys of the tile have the digit (the aggregate)
  //   output_end + n   the tile's keys with the digit end at n in the output (the inclusive prefix)
  static constexpr Offset tile_count = 1;
  static constexpr Offset output_end = tile_count + tile_size + 1;

  struct Shared {
    alignas(16) std::byte tile[tile_size * at_least(sizeof(Word), sizeof(Value))];  ///< Keys, then values.
    Index warp_starts[warps][radix];  ///< First counts, then each warp's first slot for a digit.
    Offset slot_to_output[radix];
    Offset output_totals[warps];
    Index slot_totals[warps];
    Index ticket;
  };

  Task task;
  Pass<Task> pass;
  Count<Offset> count;
  const Offset* histogram;
  Offset* board;       ///< [tile][digit], zeroed before the kernel.
  Offset* next_board;  ///< Zeroed here, unless it is null.
  Index* tickets;

  template <class Context>
  STARLING_DEVICE void operator()(const Context& context, Shared& shared) const {
    const Offset end = count.value();
    const auto tiles = static_cast<Index>(divide_up(end, tile_size));
    if (context.block() >= tiles) return;
    for (;;) {
      const Index tile = draw_block_ticket(context, tickets, shared.ticket);
      if (tile >= tiles) return;
      const Offset remaining = end - Offset{tile} * tile_size;
      if (remaining >= tile_size) {
        move_tile<true>(context, shared, tile, tile_size);
      } else {
        move_tile<false>(context, shared, tile, static_cast<unsigned>(remaining));
      }
      if (context.blocks() >= tiles) return;
    }
  }

 private:
  /// Calls visit(row, item) for this thread's items.
  template <bool full, class Input, class Visit>
  STARLING_INLINE static void load_rows(const Input& input, Offset first, unsigned mine, unsigned size,
                                        const Visit& visit) {
    STARLING_UNROLL
    for (unsigned row = 0; row < rows; ++row) {
      if (full || mine + row * warp_size < size)
        visit(row, read(input, std::size_t{first} + mine + row * warp_size));
    }
  }

  template <bool full, class Context>
  STARLING_DEVICE void move_tile(const Context& context, Shared& shared, Index tile, unsigned size) const {
    const Offset first = Offset{tile} * tile_size;
    const unsigned mine = context.warp() * warp_size * rows + context.lane();

    // Words of all ones fill up the last tile. They sort last, and no later tile reads their count.
    Word words[rows];
    STARLING_UNROLL
    for (Word& word : words) word = ~Word{0};
    const auto take_key = [&](unsigned row, Key key)
                              STARLING_INLINE_LAMBDA { words[row] = task.order.encode(key); };
    if (pass.from.keys == nullptr) {
      load_rows<full>(task.input.keys, first, mine, size, take_key);
    } else {
      load_rows<full>(pass.from.keys, first, mine, size, take_key);
    }

    Index slots[rows];
    rank_in_warp(context, shared, words, slots);
    context.sync_block();
    const DigitRun run = lay_out_digits(context, shared, tile);
    context.sync_block();
    auto* sorted_words = reinterpret_cast<Word*>(shared.tile);
    STARLING_UNROLL
    for (unsigned row = 0; row < rows; ++row) {
      slots[row] += shared.warp_starts[context.warp()][pass.digit.of(words[row])];
      sorted_words[slots[row]] = words[row];
    }

    [[maybe_unused]] Value values[rows] = {};
    if constexpr (Task::has_values) {
      const auto take_value = [&](unsigned row, const Value& value)
                                  STARLING_INLINE_LAMBDA { values[row] = value; };
      if (pass.from.keys == nullptr) {
        load_rows<full>(task.input.values, first, mine, size, take_value);
      } else {
        load_rows<full>(pass.from.values, first, mine, size, take_value);
      }
    }
    find_output_starts(context, shared, tile, run);
    context.sync_block();

    Offset places[rows];
    const auto store_keys = [&](const auto& output) STARLING_INLINE_LAMBDA {
      STARLING_UNROLL
      for (unsigned row = 0; row < rows; ++row) {
        const unsigned slot = row * threads + context.thread();
        const Word word = sorted_words[slot];
        places[row] = shared.slot_to_output[pass.digit.of(word)] + slot;
        if (full || slot < size) output[places[row]] = task.order.decode(word);
      }
    };
    pass.to.keys == nullptr ? store_keys(task.output.keys) : store_keys(pass.to.keys);

    if constexpr (Task::has_values) {
      auto* sorted_values = reinterpret_cast<Value*>(shared.tile);
      context.sync_block();
      STARLING_UNROLL
      for (unsigned row = 0; row < rows; ++row) sorted_values[slots[row]] = values[row];
      context.sync_block();
      const auto store_values = [&](const auto& output) STARLING_INLINE_LAMBDA {
        STARLING_UNROLL
        for (unsigned row = 0; row < rows; ++row) {
          const unsigned slot = row * threads + context.thread();
          if (full || slot < size) output[places[row]] = sorted_values[slot];
        }
      };
      pass.to.keys == nullptr ? store_values(task.output.values) : store_values(pass.to.values);
    }
  }

  /// For each key, how many earlier keys of this warp have the same digit.
  template <class Context>
  STARLING_DEVICE void rank_in_warp(const Context& context, Shared& shared, const Word (&words)[rows],
                                    Index (&ranks)[rows]) const {
    Index* counts = shared.warp_starts[context.warp()];
    STARLING_UNROLL
    for (unsigned digit = 0; digit < radix; digit += warp_size) counts[digit + context.lane()] = 0;
    context.sync_warp();
    STARLING_UNROLL
    for (unsigned row = 0; row < rows; ++row) {
      const unsigned digit = pass.digit.of(words[row]);
      const std::uint32_t peers = match_digit<Tuning::radix_bits>(context, digit);
      ranks[row] = counts[digit] + rank_among(context, peers);
      context.sync_warp();
      if (peers >> context.lane() == 1) counts[digit] = ranks[row] + 1;
      context.sync_warp();
    }
  }

  struct DigitRun {
    Index first_slot;
    Index size;
  };

  template <class Context>
  STARLING_DEVICE DigitRun lay_out_digits(const Context& context, Shared& shared, Index tile) const {
    const unsigned digit = context.thread();
    const bool has_digit = threads == radix || digit < radix;
    Index size = 0;
    if (has_digit) {
      STARLING_UNROLL
      for (unsigned warp = 0; warp < warps; ++warp) size += shared.warp_starts[warp][digit];
      if (tile > 0) store_relaxed(board + word_of(tile, digit), tile_count + size);
    }
    const Index first_slot = block_exclusive_sum(context, size, shared.slot_totals);
    if (has_digit) {
      Index slot = first_slot;
      STARLING_UNROLL
      for (unsigned warp = 0; warp < warps; ++warp) {
        const Index in_warp = shared.warp_starts[warp][digit];
        shared.warp_starts[warp][digit] = slot;
        slot += in_warp;
      }
    }
    return {first_slot, size};
  }

  template <class Context>
  STARLING_DEVICE void find_output_starts(const Context& context, Shared& shared, Index tile,
                                          DigitRun run) const {
    const unsigned digit = context.thread();
    const bool has_digit = threads == radix || digit < radix;
    Offset start = 0;
    if (tile == 0)
      start = block_exclusive_sum<Context, Offset>(context, has_digit ? histogram[digit] : 0,
                                                   shared.output_totals);
    if (!has_digit) return;
    if (tile > 0) start = look_back(context, tile, digit);
    store_relaxed(board + word_of(tile, digit), output_end + start + run.size);
    shared.slot_to_output[digit] = start - run.first_slot;
    if (next_board != nullptr) next_board[word_of(tile, digit)] = 0;
  }

  /// Where this tile's keys with `digit` start in the output. Dozens of tiles start during the latency of one
  /// read, so each round reads several status words.
  template <class Context>
  [[nodiscard]] STARLING_DEVICE Offset look_back(const Context& context, Index tile, unsigned digit) const {
    constexpr unsigned reads = Tuning::radix_look_back;
    for (Offset sum = 0;;) {
      Offset found[reads];
      STARLING_UNROLL
      for (unsigned back = 0; back < reads; ++back)
        found[back] = load_relaxed(board + word_of(tile - at_most(back + 1, tile), digit));
      STARLING_UNROLL
      for (unsigned back = 0; back < reads; ++back) {
        if (found[back] >= output_end) return sum + (found[back] - output_end);
        if (found[back] == 0) {
          context.pause();
          break;
        }
        sum += found[back] - tile_count;
        --tile;
      }
    }
  }

  STARLING_INLINE static std::size_t word_of(Index tile, unsigned digit) {
    return std::size_t{tile} * radix + digit;
  }
};

}  // namespace starling::primitives::detail
