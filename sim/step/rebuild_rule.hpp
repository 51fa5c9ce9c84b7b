// Decides whether a substep sorts the particles and builds a new tree, or fits the old one to where they are.
// An old tree's nodes swell and overlap. That costs time and no accuracy, so it is kept until the work that
// it may have wasted would have paid for a new one. The rule counts particles and reads no clock, so runs
// repeat.
#pragma once

#include <cstdint>

#include "sim/execution/timeline.hpp"

namespace starling::sim::detail {

class RebuildRule {
 public:
  /// Until a level's substep has been seen, it is taken to wake everything.
  STARLING_INLINE void begin_step() { seen_levels_ = 0; }

  STARLING_INLINE bool asks_for_rebuild(Level first_active, Index particles) {
    const Index active = (seen_levels_ >> first_active & 1U) != 0 ? active_at_[first_active] : particles;
    ++age_;
    waste_ += active * age_ * age_;
    if (waste_ * forces_per_rebuild < particles) return false;
    waste_ = age_ = 0;
    return true;
  }

  STARLING_INLINE void note(Level first_active, Index active) {
    seen_levels_ |= std::uint64_t{1} << first_active;
    active_at_[first_active] = active;
  }

 private:
  static constexpr std::uint64_t forces_per_rebuild = 8;  // the ratio of their costs, for all particles

  std::uint64_t seen_levels_;
  std::uint64_t age_;
  std::uint64_t waste_;
  Index active_at_[Timeline::last_level + 1];
};

}  // namespace starling::sim::detail
