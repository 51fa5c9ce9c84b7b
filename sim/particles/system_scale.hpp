// The count and the mass of the input, and which of its particles are single bodies.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "sim/ranks/communicator.hpp"

namespace starling::sim::detail {

/// Up to this many particles with mass are each a body, and not a sample of smooth matter.
inline constexpr std::ptrdiff_t few_bodies = 100;

/// Of the input. Tolerances and the order of sums follow these and not the present count, so that a run that
/// has lost or gained particles resumes with the same bits.
struct SystemScale {
  std::uint64_t particles;
  double mass;
  double body_mass = 0;  ///< From this mass up, a particle is a body whose encounters are followed.
  bool has_heavy_bodies = false;
  bool has_mixed_masses = false;  ///< Some have over twice the mean, as in a zoom and not with gas.

  /// A body outweighs a hundred average particles, or a hundredth of the whole. Among a few, all are bodies.
  void find_bodies(std::ptrdiff_t massive, double heaviest) {
    constexpr double hundred = 100;
    body_mass =
        massive > few_bodies ? mass * std::min(hundred / static_cast<double>(massive), 1 / hundred) : 0;
    has_heavy_bodies = massive > 0 && heaviest >= 0.999 * body_mass;  // allows for rounding
    has_mixed_masses = massive > 0 && heaviest > 2 * mass / static_cast<double>(massive);
  }

  template <class Real>
  void find_bodies(std::span<const Real> masses, double unit, const Communicator& ranks) {
    const std::ptrdiff_t massive =
        ranks.sum(std::ranges::count_if(masses, [](Real each) { return each > 0; }));
    find_bodies(massive, ranks.largest(masses.empty() ? 0 : std::ranges::max(masses) / unit));
  }
};

}  // namespace starling::sim::detail
