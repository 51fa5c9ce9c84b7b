// The parts that single-pass scan and compaction share: handing out tiles in order, and finding the exclusive
// prefix of each row of a tile.
//
// A run is the 4 consecutive items that one lane holds. A row is a warp's 32 runs, or 128 items. Each warp
// takes `rows` consecutive rows, and the rows of all a block's warps make a tile.
#pragma once

#include <bit>

#include "primitives/cooperative/block.hpp"
#include "primitives/executor/environment.hpp"
#include "primitives/scan/look_back.hpp"
#include "primitives/scan/reusable_board.hpp"

namespace starling::primitives::detail {

inline constexpr unsigned scan_run = 4;
inline constexpr unsigned scan_row = scan_run * warp_size;

constexpr unsigned rows_for(unsigned thread_bytes, unsigned item_bytes) {
  return std::bit_floor(at_least(at_most(thread_bytes / (scan_run * at_least(item_bytes, 4)), 16), 1));
}

template <class T, unsigned threads, unsigned rows>
struct TilePrefix {
  static constexpr unsigned warps = threads / warp_size;
  static constexpr unsigned warp_span = rows * scan_row;
  static constexpr unsigned tile_size = warps * warp_span;
  using Board = LookBack<T>;

  struct Shared {
    typename Board::Shared look_back;
    T warp_totals[warps];
    Index ticket;
    std::uint32_t tag;
  };

  ReusableBoard board;

  /// Calls visit(tile) for each tile that this block takes. Tiles start in order, so a tile can wait for an
  /// earlier one. A block takes a tile only when it is free, since holding one would stall all later tiles.
  template <class Context, class Visit>
  STARLING_DEVICE void for_each_tile(const Context& context, Shared& shared, Index tiles,
                                     const Visit& visit) const {
    if (context.block() >= tiles) return;
    do {
      context.sync_block();
      if (context.thread() == 0) {
        // A block that may have another tile to do draws until there is none.
        const Index draws = tiles + (context.blocks() < tiles ? context.blocks() : 0);
        const auto [ticket, tag] = board.draw(draws, [=] { return Board::words_for(tiles); });
        shared.ticket = ticket;
        shared.tag = tag;
      }
      context.sync_block();
      const Index tile = shared.ticket;
      if (tile >= tiles) return;
      visit(tile);
    } while (context.blocks() < tiles);
  }

  /// What a thread keeps of the pairwise sums within a tile.
  struct Sums {
    Index tile;
    T row_block;
    T warp_block;
  };

  /// Lane r passes the total of its warp's row r % rows. The whole block must call this.
  template <class Context, class Operator>
  STARLING_DEVICE Sums publish(const Context& context, Shared& shared, Index tile, Index tiles,
                               const T& row_total, const Operator& combine) const {
    const T row_block = warp_sweep_up<rows>(context, row_total, combine);
    if (context.lane() == rows - 1) shared.warp_totals[context.warp()] = row_block;
    context.sync_block();
    const T warp_block = warp_sweep_up<warps>(context, shared.warp_totals[context.lane() % warps], combine);
    if (context.warp() == 0)
      Board(board.words, tiles, shared.tag)
          .publish(context, tile, shuffle(context, warp_block, warps - 1), combine);
    return {tile, row_block, warp_block};
  }

  /// Lane r gets the exclusive prefix of that row. The whole block must call this.
  template <class Context, class Operator>
  STARLING_DEVICE Maybe<T> before_row(const Context& context, Shared& shared, const Sums& sums, Index tiles,
                                      const Maybe<T>& start, const Operator& combine) const {
    const Maybe<T> before_tile =
        Board(board.words, tiles, shared.tag)
            .template prefix_of<warps>(context, shared.look_back, sums.tile, sums.warp_block, start, combine);
    const Maybe<T> before_warp =
        warp_sweep_down<warps>(context, sums.warp_block, context.warp(), before_tile, combine);
    return warp_sweep_down<rows>(context, sums.row_block, context.lane(), before_warp, combine);
  }
};

/// Zeroes the counter and as much of a new board as the count needs.
template <class Kernel>
struct ClearBoardKernel {
  static constexpr unsigned threads = Kernel::threads;
  static constexpr unsigned blocks_per_multiprocessor = 1;
  struct Shared {};

  decltype(Kernel::count) count;
  ReusableBoard board;

  template <class Context>
  STARLING_DEVICE void operator()(const Context& context, Shared& /*shared*/) const {
    const std::uint64_t words = Kernel::Prefix::Board::words_for(Kernel::tiles_for(count.value()));
    const Index start = context.block() * threads + context.thread();
    if (start == 0) *board.counter = 0;
    for (std::uint64_t word = start; word < words; word += context.blocks() * threads) board.words[word] = 0;
  }
};

template <class Kernel, class Job, class Offset, class Env>
void launch_in_one_pass(const Job& job, Count<Offset> count, const Env& env) {
  using Board = typename Kernel::Prefix::Board;
  const Index tiles = Kernel::tiles_for(count.capacity());
  const std::uint64_t words = Board::words_for(tiles);
  auto& executor = env.executor();
  const Temporaries<typename Board::Word> room(env.resource(), words + 1);
  if (room.is_size_query()) return;
  if constexpr (requires { executor.standing_words(); }) {
    // A recording could be replayed beside the executor's other work, and its launches cost the host nothing.
    const auto standing = executor.standing_words();
    if (words < standing.size() && !executor.is_recording())
      return executor.launch(Kernel{job, count, {ReusableBoard::in(standing)}}, tiles);
  }
  const auto board = ReusableBoard::in({std::get<0>(room.arrays()), words + 1});
  executor.launch(ClearBoardKernel<Kernel>{count, board}, divide_up(words, 4 * Kernel::threads));
  executor.launch(Kernel{job, count, {board}}, tiles);
}

}  // namespace starling::primitives::detail
