// Decides whether a substep sorts the particles and builds a new tree, or fits the old one to where they are.
// An old tree's nodes swell and overlap. That costs time and no accuracy, so it is kept until the work that
// it may have wasted would have paid for a new one. The rule counts particles and reads no clock, so runs
// repeat.
#pragma once

#include <cstdint>

#include "sim/math/number.hpp"

namespace starling::sim::detail {

struct RebuildRule {
  std::uint64_t age;  ///< In substeps.
  std::uint64_t waste;

  /// The rule after one more substep on the old tree.
  [[nodiscard]] STARLING_INLINE RebuildRule aged(std::uint64_t active) const {
    // At worst all the active particles meet pair by pair.
    constexpr std::uint64_t pairs_per_force = 1024;
    return {age + 1, waste + active * minimum((age + 1) * (age + 1), 1 + active / pairs_per_force)};
  }

  [[nodiscard]] STARLING_INLINE bool asks_for_rebuild(std::uint64_t particles) const {
    constexpr std::uint64_t weight = 2;    // of waste against a rebuild, fitted with bench/whole_runs
    constexpr std::uint64_t oldest = 256;  // since a step can pause only before a rebuild
    return waste * weight >= particles || age >= oldest;
  }
};

}  // namespace starling::sim::detail
