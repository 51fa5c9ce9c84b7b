// The time-step limiter of Saitoh & Makino (2009, ApJ 697, L99): a gas particle's step may be at most twice
// that of a neighbour, so that no shock can run into particles that are asleep.
#pragma once

#include "primitives/core/atomic.hpp"
#include "sim/math/number.hpp"

namespace starling::sim::detail {

struct NeighbourLimits {
  static constexpr float largest_ratio = 2;
  /// Ideal gas offers this share of its Courant step, if that is less than its step. The pairs in a shock
  /// then share their steps, without which the energy that one gains is not what the other loses.
  static constexpr float share_of_own = 0.5F;
  /// Null with shared steps. Positive floats order like their bits, so an integer atomic finds the least.
  std::uint32_t* bits;

  STARLING_INLINE void clear(Index particle) const {
    if (bits != nullptr) bits[particle] = bits_of(infinity);
  }

  STARLING_INLINE void impose(Index particle, float neighbours_step) const {
    if (bits != nullptr) impose(particle, neighbours_step, simt::load_relaxed(&bits[particle]));
  }

  /// `seen` is the particle's word, as loaded a little earlier.
  STARLING_INLINE void impose(Index particle, float neighbours_step, std::uint32_t seen) const {
    const std::uint32_t limit = bits_of(largest_ratio * neighbours_step);
    if (limit < seen) simt::atomic_min(&bits[particle], limit);
  }

  /// The longest step that its neighbours allow.
  [[nodiscard]] STARLING_INLINE float of(Index particle) const {
    return bits != nullptr ? float_of(bits[particle]) : infinity;
  }
};

}  // namespace starling::sim::detail
