// Where the Morton curve is cut into the ranks' domains. Rank r owns the keys from cut r up to cut r + 1.
//
// A cut lies between two leaves of the tree that a single rank would build. So where it lies changes no
// result, and it may follow the clock.
#pragma once

#include <span>
#include <vector>

#include "primitives/core/atomic.hpp"
#include "sim/tree/sort_buffer.hpp"
#include "sim/tree/tree_arrays.hpp"

namespace starling::sim::detail {

/// Of `ranks` + 1 cuts. The key must not be `removed_key`, which is the last.
STARLING_INLINE unsigned owner_of(Key key, const Key* cuts, unsigned ranks) {
  unsigned low = 0;
  for (unsigned high = ranks; high - low > 1;) {
    const unsigned middle = (low + high) / 2;
    (cuts[middle] <= key ? low : high) = middle;
  }
  return low;
}

struct KeyRange {
  Key low;
  Key high;

  [[nodiscard]] STARLING_INLINE bool holds(Key key) const { return low <= key && key < high; }

  /// The depth of the largest cell around this key that lies wholly in the range.
  [[nodiscard]] STARLING_INLINE unsigned depth_within(Key key) const {
    return maximum(low > 0 ? shared_bits(key, low - 1) + 1 : 0,
                   high < removed_key ? shared_bits(key, high) + 1 : 0);
  }
};

struct Load {
  double seconds;  ///< Of work in the last whole step. Zero if that is not known.
  Index particles;
};

/// Each rank's keys are sampled this often, at even strides.
inline constexpr Index key_samples = 1024;

[[nodiscard]] bool is_lopsided(std::span<const Load> loads);

/// Goes some way towards equal work, as far as each then holds at most a quarter above its share of the
/// particles.
[[nodiscard]] std::vector<Key> even_cuts(std::span<const Load> loads, std::span<const Key> samples);

/// For each domain's two ends, how many of its keys part from that cut at each depth. Counting may stop above
/// `leaf_size`.
struct KeysNearCuts {
  static constexpr unsigned depths = key_bits + 1;

  STARLING_INLINE static unsigned place(unsigned domain, bool is_upper, unsigned depth) {
    return (2 * domain + (is_upper ? 1 : 0)) * depths + depth;
  }

  /// A thread takes a batch, interleaved with its neighbours', and remembers which counts are full.
  static constexpr Index lanes = 32;
  static constexpr Index tile = 16 * lanes;

  static Index batches_for(Index particles) { return simt::divide_up(particles, tile) * lanes; }

  const Key* keys;
  Index particles;
  const Key* cuts;
  unsigned ranks;
  Index* counts;

  STARLING_DEVICE void operator()(Index batch) const {
    const Index start = batch / lanes * tile;
    unsigned domain = 0;
    unsigned full[2] = {~0U, ~0U};
    for (Index i = start + batch % lanes; i < minimum(start + tile, particles); i += lanes) {
      const Key key = keys[i];
      if (key == removed_key) continue;
      if (key < cuts[domain] || key >= cuts[domain + 1]) domain = owner_of(key, cuts, ranks);
      count(place(domain, false, shared_bits(key, cuts[domain])), full[0]);
      if (cuts[domain + 1] < removed_key)
        count(place(domain, true, shared_bits(key, cuts[domain + 1])), full[1]);
    }
  }

 private:
  STARLING_DEVICE void count(unsigned at, unsigned& full) const {
    if (at == full) return;
    if (simt::load_relaxed(&counts[at]) > leaf_size || simt::atomic_add(&counts[at], 1) > leaf_size)
      full = at;
  }
};

/// Moves each cut to the start of the leaf that it falls in. `counts` are all ranks' `KeysNearCuts`, summed.
[[nodiscard]] std::vector<Key> cuts_between_leaves(std::span<const Key> cuts, std::span<const Index> counts);

}  // namespace starling::sim::detail
