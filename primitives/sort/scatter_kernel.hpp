// One pass of the sort, in one read and one write (Adinets & Merrill 2022, Onesweep). A block orders its tile
// in shared memory while thread d looks back over earlier tiles for where digit d starts in the output.
#pragma once

#include <cstddef>

#include "primitives/cooperative/block.hpp"
#include "primitives/core/operators.hpp"
#include "primitives/sort/digits.hpp"

namespace starling::primitives::detail {

template <unsigned digit_bits, unsigned rows, class Key, class Value, class Input>
struct ScatterKernel {
  static constexpr unsigned threads = Digits<digit_bits>::radix;
  static constexpr unsigned blocks_per_multiprocessor = 3;
  static constexpr unsigned warps = threads / warp_size;
  static constexpr Index tile_size = threads * rows;

  // A look-back word holds a number and what it means, so it needs no fence.
  static constexpr Index tile_count_flag = Index{1} << 30U;
  static constexpr Index output_end_flag = Index{1} << 31U;
  static constexpr Index number_mask = tile_count_flag - 1;

  struct Shared {
    union {
      Key keys[tile_size];
      Value values[tile_size];
    };
    Index warp_starts[warps][threads];  ///< First counts, then each warp's first slot for a digit.
    Index slot_to_output[threads];
    Index warp_totals[warps];
    Index ticket;
  };

  Input input;
  Pairs<Key*, Value*> output;
  Count count;
  Digits<digit_bits> digits;
  unsigned pass;
  const Index* histogram;
  Index* look_back;
  Index* tickets;

  template <class Context>
  STARLING_DEVICE void operator()(const Context& context, Shared& shared) const {
    const Index items = count.value();
    for (;;) {
      const Index tile = draw_block_ticket(context, tickets, shared.ticket);
      if (tile >= divide_up(items, tile_size)) return;
      if (items - tile * tile_size >= tile_size) {
        move_tile<true>(context, shared, tile, tile_size);
      } else {
        move_tile<false>(context, shared, tile, items - tile * tile_size);
      }
    }
  }

 private:
  template <bool full, class Context>
  STARLING_DEVICE void move_tile(const Context& context, Shared& shared, Index tile, Index size) const {
    // Keys of all ones fill up the last tile. They sort last, and no later tile reads their count.
    const Index mine = context.warp() * warp_size * rows + context.lane();
    const Index first = tile * tile_size + mine;
    Key keys[rows];
    STARLING_UNROLL
    for (unsigned row = 0; row < rows; ++row) {
      keys[row] =
          full || mine + row * warp_size < size ? input.keys[first + row * warp_size] : static_cast<Key>(-1);
    }

    Index slots[rows];
    rank_in_warp(context, shared, keys, slots);
    context.sync_block();
    const DigitRun run = lay_out_digits(context, shared, tile);
    context.sync_block();
    STARLING_UNROLL
    for (unsigned row = 0; row < rows; ++row) {
      slots[row] += shared.warp_starts[context.warp()][digits.of(keys[row], pass)];
      shared.keys[slots[row]] = keys[row];
    }

    Value values[rows] = {};
    STARLING_UNROLL
    for (unsigned row = 0; row < rows; ++row) {
      if (full || mine + row * warp_size < size) values[row] = input.values[first + row * warp_size];
    }
    shared.slot_to_output[context.thread()] = output_start(context, shared, tile, run.size) - run.first_slot;
    context.sync_block();

    Index places[rows];
    STARLING_UNROLL
    for (unsigned row = 0; row < rows; ++row) {
      const Index slot = row * threads + context.thread();
      const Key key = shared.keys[slot];
      places[row] = shared.slot_to_output[digits.of(key, pass)] + slot;
      if (full || slot < size) output.keys[places[row]] = key;
    }
    context.sync_block();
    STARLING_UNROLL
    for (unsigned row = 0; row < rows; ++row) shared.values[slots[row]] = values[row];
    context.sync_block();
    STARLING_UNROLL
    for (unsigned row = 0; row < rows; ++row) {
      const Index slot = row * threads + context.thread();
      if (full || slot < size) output.values[places[row]] = shared.values[slot];
    }
  }

  /// For each key, how many earlier keys of this warp have the same digit.
  template <class Context>
  STARLING_DEVICE void rank_in_warp(const Context& context, Shared& shared, const Key (&keys)[rows],
                                    Index (&ranks)[rows]) const {
    Index* counts = shared.warp_starts[context.warp()];
    for (unsigned digit = context.lane(); digit < threads; digit += warp_size) counts[digit] = 0;
    context.sync_warp();
    STARLING_UNROLL
    for (unsigned row = 0; row < rows; ++row) {
      const unsigned digit = digits.of(keys[row], pass);
      const std::uint32_t peers = match_digit<digit_bits>(context, digit);
      const unsigned rank = rank_among(context, peers);
      const Index earlier_rows = counts[digit];
      context.sync_warp();
      if (rank == 0) counts[digit] = earlier_rows + count_ones(peers);
      context.sync_warp();
      ranks[row] = earlier_rows + rank;
    }
  }

  struct DigitRun {
    Index first_slot;
    Index size;
  };

  template <class Context>
  STARLING_DEVICE DigitRun lay_out_digits(const Context& context, Shared& shared, Index tile) const {
    const unsigned digit = context.thread();
    Index size = 0;
    STARLING_UNROLL
    for (unsigned warp = 0; warp < warps; ++warp) size += shared.warp_starts[warp][digit];
    if (tile > 0) store_relaxed(word(tile, digit), size | tile_count_flag);

    const Index first_slot = sum_of_lower_digits(context, shared, size);
    Index slot = first_slot;
    STARLING_UNROLL
    for (unsigned warp = 0; warp < warps; ++warp) {
      const Index in_warp = shared.warp_starts[warp][digit];
      shared.warp_starts[warp][digit] = slot;
      slot += in_warp;
    }
    return {first_slot, size};
  }

  /// Where this tile's keys with this thread's digit start in the output.
  template <class Context>
  STARLING_DEVICE Index output_start(const Context& context, Shared& shared, Index tile, Index size) const {
    const unsigned digit = context.thread();
    Index start = tile == 0 ? sum_of_lower_digits(context, shared, histogram[digit]) : 0;
    for (Index earlier = tile; earlier > 0;) {
      const Index found = load_relaxed(word(earlier - 1, digit));
      if (found == 0) {
        context.pause();
        continue;
      }
      start += found & number_mask;
      earlier = (found & output_end_flag) != 0 ? 0 : earlier - 1;
    }
    store_relaxed(word(tile, digit), (start + size) | output_end_flag);
    return start;
  }

  template <class Context>
  STARLING_DEVICE static Index sum_of_lower_digits(const Context& context, Shared& shared, Index value) {
    const Index sum = block_exclusive_scan(context, value, Sum{}, shared.warp_totals);
    return context.thread() == 0 ? 0 : sum;
  }

  [[nodiscard]] STARLING_DEVICE Index* word(Index tile, unsigned digit) const {
    return look_back + (std::size_t{tile} * digits.passes() + pass) * threads + digit;
  }
};

}  // namespace starling::primitives::detail
