// The last two stages of a warp's search for neighbours: a tile of sources in shared memory, and for each
// target the bits of those that are in its reach.
//
// For the test the lanes hold the sources and the targets take turns, so one ballot is a word of a target's
// bits, and few targets cost little. With s and t measured from the middle of the targets,
//
//   |s - t|² < h²   is   s² - 2 t·s < h² - t²,
//
// which takes three multiplications. A margin covers its rounding; a pass adds nothing for the surplus.
#pragma once

#include <cstring>

#include "sim/neighbours/candidates.hpp"

namespace starling::sim::detail {

/// Hands out the slots whose bits are set. Only words that have one are kept, so taking a slot has no loop.
template <Index rows>
class NeighbourMask {
 public:
  /// Of the slots from `start` on.
  STARLING_DEVICE void add(std::uint32_t word, Index start) {
    if (word == 0) return;
    STARLING_UNROLL
    for (Index k = rows - 1; k > 0; --k) words_[k] = words_[k - 1];
    words_[0] = word;
    starts_ = starts_ << 8U | start;
  }

  [[nodiscard]] STARLING_DEVICE bool empty() const { return words_[0] == 0; }

  STARLING_DEVICE Index take() {
    const unsigned bit = simt::highest_one(words_[0]);
    const Index slot = (starts_ | bit) & 0xffU;
    words_[0] ^= 1U << bit;
    if (words_[0] == 0) {
      STARLING_UNROLL
      for (Index k = 1; k < rows; ++k) words_[k - 1] = words_[k];
      words_[rows - 1] = 0;
      starts_ >>= 8U;
    }
    return slot;
  }

 private:
  static_assert(rows <= 4);

  std::uint32_t words_[rows] = {};
  std::uint32_t starts_ = 0;  ///< A byte for each word.
};

/// Every `stride`-th candidate.
struct Sample {
  Index first;
  Index stride;
  Index size;
};

template <class Pass, Index rows>
class SourceTile {
 public:
  using Source = typename Pass::Source;
  using Mask = NeighbourMask<rows>;
  static constexpr Index capacity = rows * warp_size;

  /// Returns this lane's share of its target's neighbours.
  template <class Context, class Group>
  STARLING_DEVICE Mask fill(const Context& context, const Pass& pass, const auto& candidates, Sample sample,
                            const Group& group) {
    Candidate from[rows];
    SourcePlace places[rows];
    Source sources[rows];
    context.sync_warp();
    STARLING_UNROLL
    for (Index row = 0; row < rows; ++row) {
      from[row] = candidates[sample.first +
                             minimum(row * warp_size + context.lane(), sample.size - 1) * sample.stride];
      places[row] = pass.place(from[row].particle, from[row].lagging);
      sources[row] = pass.source(from[row].particle, from[row].lagging);
    }
    // Only now, since the compiler would not move a load above a store to shared memory.
    const Vector3f middle = group.around.box.middle;
    Probed probed[rows];
    STARLING_UNROLL
    for (Index row = 0; row < rows; ++row) {
      const Index slot = row * warp_size + context.lane();
      const SourcePlace place{places[row].offset + from[row].shift, places[row].reach_squared};
      place_[slot] = place;
      const Vector3f s = place.offset - middle;
      probed[row] = {s, below_rounding * dot(s, s) + (slot < sample.size ? 0 : infinity),
                     place.reach_squared};
    }
    const Mask mask = mark(context, probed, group);
    STARLING_UNROLL
    for (Index row = 0; row < rows; ++row) {
      Plane parts[planes];
      std::memcpy(parts, &sources[row], sizeof(Source));
      STARLING_UNROLL
      for (Index plane = 0; plane < planes; ++plane)
        source_planes[plane][row * warp_size + context.lane()] = parts[plane];
    }
    if constexpr (Pass::wakes_sources) wake(context, pass, from, sample.size, group.shortest_step);
    context.sync_warp();
    return mask;
  }

  [[nodiscard]] STARLING_DEVICE SourcePlace place(Index slot) const { return place_[slot]; }

  [[nodiscard]] STARLING_DEVICE Source source(Index slot) const {
    Plane parts[planes];
    STARLING_UNROLL
    for (Index plane = 0; plane < planes; ++plane) parts[plane] = source_planes[plane][slot];
    Source whole;
    std::memcpy(static_cast<void*>(&whole), parts, sizeof(whole));
    return whole;
  }

 private:
  static constexpr float below_rounding = 1 - 2e-6F;

  struct alignas(16) Plane {
    std::uint32_t words[4];
  };
  static constexpr Index planes = sizeof(Source) / sizeof(Plane);
  static_assert(sizeof(Source) == planes * sizeof(Plane));

  struct Probed {
    Vector3f s;
    float s2;
    float reach_squared;
  };
  struct alignas(16) Probe {
    Vector3f minus_2t;
    float limit;
  };
  struct alignas(4 * rows) Bits {
    std::uint32_t of_row[rows];
  };
  struct Marking {
    Probe probe[warp_size];
    Bits bits[warp_size];
    float t2[warp_size];
  };

  template <class Context, class Group>
  STARLING_DEVICE Mask mark(const Context& context, const Probed (&probed)[rows], const Group& group) {
    const Vector3f t = group.target.offset - group.around.box.middle;
    const float own_t2 = below_rounding * dot(t, t);
    marking.probe[context.lane()] = {-2.0F * t, group.target.reach_squared - own_t2};
    if (Pass::is_symmetric) marking.t2[context.lane()] = own_t2;
    context.sync_warp();
    STARLING_UNROLL_TWICE
    for (unsigned target = 0; target < group.targets; ++target) {
      const Probe probe = marking.probe[target];
      const float t2 = Pass::is_symmetric ? marking.t2[target] : 0;
      Bits bits;
      STARLING_UNROLL
      for (Index row = 0; row < rows; ++row) {
        const Probed& source = probed[row];
        float sum = source.s2 + probe.minus_2t.x * source.s.x;
        sum += probe.minus_2t.y * source.s.y;
        sum += probe.minus_2t.z * source.s.z;
        bits.of_row[row] = context.ballot(
            sum < (Pass::is_symmetric ? maximum(probe.limit, source.reach_squared - t2) : probe.limit));
      }
      if (context.lane() == 0) marking.bits[target] = bits;
    }
    context.sync_warp();
    const unsigned own = group.place_in_team(context);
    const Bits bits = own < group.targets ? marking.bits[own] : Bits{};
    context.sync_warp();
    Mask mask;
    STARLING_UNROLL
    for (Index row = 0; row < rows; ++row) mask.add(bits.of_row[row] & group.share, row * warp_size);
    return mask;
  }

  /// All the loads come first, so that they overlap.
  template <class Context>
  STARLING_DEVICE static void wake(const Context& context, const Pass& pass, const Candidate (&from)[rows],
                                   Index size, float step) {
    if (pass.limits().bits == nullptr) return;
    std::uint32_t seen[rows];
    STARLING_UNROLL
    for (Index k = 0; k < rows; ++k)
      seen[k] = k * warp_size + context.lane() < size
                    ? simt::load_relaxed(&pass.limits().bits[from[k].particle])
                    : 0;
    STARLING_UNROLL
    for (Index k = 0; k < rows; ++k) pass.limits().impose(from[k].particle, step, seen[k]);
  }

  SourcePlace place_[capacity];
  union {
    Marking marking;  ///< While the sources are still on their way from memory.
    /// Planes and not whole sources, so that lanes that read different sources have few bank conflicts.
    Plane source_planes[planes][capacity];
  };
};

}  // namespace starling::sim::detail
