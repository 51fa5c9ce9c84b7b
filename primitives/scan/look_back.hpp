// A deterministic look-back, which gives each tile of a single-pass scan its exclusive prefix.
//
// In the usual decoupled look-back (Merrill & Garland 2016) a tile adds up totals until it meets a finished
// prefix, so rounding depends on timing. Here no tile needs another's prefix. Each tile publishes its total
// in a global array, the board. The last of every 32 tiles also publishes the total of all 32 one level up,
// and so on. A tile reads at most 31 totals on each level, all levels at once, and combines them in the
// pairwise order.
#pragma once

#include "primitives/cooperative/warp_pairwise.hpp"

namespace starling::primitives::detail {

template <class T>
class LookBack {
 public:
  /// Each word holds 32 bits of a total and the tag of the launch that wrote it. They are stored together, so
  /// no fence is needed.
  using Word = std::uint64_t;

  /// Entry k is the total of the 2^k tiles that bit k of this tile's number stands for.
  struct Shared {
    T blocks[32];
  };

  /// A launch writes all of these words. None may have its tag before.
  STARLING_HOST_DEVICE static std::uint64_t words_for(Index tiles) { return level_start(tiles, 7) * words; }

  STARLING_INLINE LookBack(Word* board, Index tiles, std::uint32_t tag)
      : board_(board), tiles_(tiles), tag_(tag) {}

  /// One warp calls this with the tile's total.
  template <class Context, class Operator>
  STARLING_DEVICE void publish(const Context& context, Index place, T total, const Operator& combine) const {
    for (unsigned level = 0;; ++level, place /= warp_size) {
      if (context.lane() == warp_size - 1) {
        std::uint32_t parts[words] = {};
        std::memcpy(parts, static_cast<const void*>(&total), sizeof(T));
        Word* target = entry(level, place);
        STARLING_UNROLL
        for (unsigned word = 0; word < words; ++word)
          store_relaxed(target + word, Word{tag_} << 32U | parts[word]);
      }
      if (place % warp_size != warp_size - 1) return;
      total = warp_sweep_up(context, earlier_siblings(context, level, place, total), combine);
    }
  }

  /// Returns the exclusive prefix of a published tile, starting from `before`. Idle lanes combine `spare`,
  /// which may be any total. The whole block must call this, and it is a barrier.
  template <unsigned warps, class Context, class Operator>
  STARLING_DEVICE Maybe<T> prefix_of(const Context& context, Shared& shared, Index tile, const T& spare,
                                     Maybe<T> before, const Operator& combine) const {
    for (unsigned level = warps - 1 - context.warp(); level < 7 && tile >> (5 * level) != 0; level += warps) {
      const Index place = tile >> (5 * level);
      const T block = warp_sweep_up(context, earlier_siblings(context, level, place, spare), combine);
      const unsigned end = context.lane() + 1;
      const unsigned bit = lowest_one(end);
      if (place % warp_size >> bit == end >> bit) shared.blocks[5 * level + bit] = block;
    }
    context.sync_block();
    STARLING_DO_NOT_UNROLL
    for (Index bits = tile; bits != 0;) {
      const unsigned bit = highest_one(bits);
      before = before.then(shared.blocks[bit], combine);
      bits ^= 1U << bit;
    }
    return before;
  }

 private:
  static constexpr unsigned words = divide_up<unsigned>(sizeof(T), 4);

  STARLING_HOST_DEVICE static std::uint64_t level_start(Index tiles, unsigned level) {
    std::uint64_t start = 0;
    for (; level > 0; --level, tiles /= warp_size) start += tiles;
    return start;
  }

  [[nodiscard]] STARLING_INLINE Word* entry(unsigned level, Index place) const {
    return board_ + (level_start(tiles_, level) + place) * words;
  }

  /// `place` is in a group of 32 entries on this level. Waits until the group's earlier entries are
  /// published, and returns entry i in lane i. The remaining lanes get `own`.
  template <class Context>
  STARLING_DEVICE T earlier_siblings(const Context& context, unsigned level, Index place, T own) const {
    const bool is_earlier = context.lane() < place % warp_size;
    const Word* source = entry(level, place - place % warp_size + (is_earlier ? context.lane() : 0));
    std::uint32_t parts[words] = {};
    for (bool is_missing = is_earlier;; context.pause()) {
      if (is_missing) {
        is_missing = false;
        STARLING_UNROLL
        for (unsigned word = 0; word < words; ++word) {
          const Word found = load_relaxed(source + word);
          parts[word] = static_cast<std::uint32_t>(found);
          is_missing |= found >> 32U != tag_;
        }
      }
      if (context.ballot(is_missing) == 0) break;
    }
    if (is_earlier) std::memcpy(static_cast<void*>(&own), parts, sizeof(T));
    return own;
  }

  Word* board_;
  Index tiles_;
  std::uint32_t tag_;
};

}  // namespace starling::primitives::detail
