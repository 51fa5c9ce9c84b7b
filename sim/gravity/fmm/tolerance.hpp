// Turns the accuracy asked for into the limits of the multipole acceptance criterion (MAC). The figures are
// fitted with bench/fit_mac.py, to keep the 99th percentile of the force error below that accuracy.
#pragma once

#include <algorithm>
#include <cmath>

#include "primitives/core/count.hpp"
#include "sim/particles/periodic_box.hpp"
#include "sim/particles/system_scale.hpp"

namespace starling::sim::detail {

struct Tolerance {
  float per_source;  ///< The error that one source may add, relative to the target's acceleration.
  float harmless;    ///< Or relative to the source's own force. It bounds the work where forces cancel.
  float least_acceleration;  ///< A floor on the target's acceleration in the MAC.
  float softened_weight;     ///< Errors within the softening count this many times.
  float close_share;
  /// Cosmic matter with a weaker acceleration is still near its lattice. Otherwise zero.
  float smooth_below;

  /// About such a leaf the sources lie evenly, and most of their errors cancel. M2L may then err by this much
  /// more, and P2L by its square.
  [[nodiscard]] STARLING_INLINE float slack(float acceleration) const {
    return acceleration < smooth_below ? minimum(quotient(smooth_below, acceleration), 3.0F) : 1;
  }

  /// Offsets in a leaf are rounded to 6e-8 of its radius. Pairs closer than this need the positions
  /// themselves. So do the very closest, whose r^-3 would overflow.
  [[nodiscard]] STARLING_INLINE float close_distance(float radius) const {
    return maximum(close_share * radius, 1e-11F);
  }

  /// The same for pairs with this softening, and so zero if that is wider.
  [[nodiscard]] STARLING_INLINE float close_distance(float radius, float support) const {
    return close_distance(radius) > support ? close_distance(radius) : 0;
  }

  /// The part of the error that is due to the target's size does not shrink when a source is opened: its
  /// pieces lie in one direction, so their errors add up. A small source therefore counts this many times.
  STARLING_INLINE static float crowding(float target_radius, float source_radius) {
    const float ratio = 1.2F * quotient(target_radius, source_radius);
    return minimum(maximum(ratio * ratio, 1.0F), 4.0F);
  }

  /// The fraction of the usual error that is allowed in a node of this `MultipoleSum::Fullness`. Errors from
  /// sources on a plane or a line align, so each must be smaller.
  STARLING_INLINE static float share_for(float area, float volume) {
    return minimum(0.1F + 0.13F * area + 1.6F * volume, 1.0F);
  }

  static Tolerance of(double accuracy, const PeriodicBox& box, const SystemScale& scale, bool is_cosmic) {
    const std::uint64_t particles = scale.particles;
    // The limit is tightened on both sides of 1e-3: a finer accuracy adds up the errors of more sources, and
    // a coarser one estimates each error less well.
    double per_source = 0.21 * accuracy * std::pow(minimum(accuracy / 1e-3, 1e-3 / accuracy), 0.27);
    // On a lattice or glass the errors add up coherently.
    per_source *= std::pow(minimum(accuracy / 2e-4, 1.0), 0.23);

    double least = 0;
    double smooth_below = 0;
    if (!box.is_open() && particles > 0) {
      // The cells of a uniform medium are alike, so their errors add up while their forces cancel.
      // Cosmic matter is displaced in long waves, whose forces do not cancel.
      // In a zoom the sources do not lie evenly, and get no slack.
      const bool is_even = is_cosmic && !scale.has_mixed_masses;
      per_source *= is_even ? 1.4 : is_cosmic ? 1 : 0.2;
      // On a lattice or glass the acceleration is near zero everywhere, so the MAC needs a floor. The second
      // term keeps the error asked for above the rounding error of the whole box's force.
      const double whole_pull = scale.mass / std::pow(box.volume(), 2.0 / 3);
      least = whole_pull * maximum((is_cosmic ? 0.3 : 0.02) / std::cbrt(particles), 2e-6 / accuracy);
      if (is_even) smooth_below = 12 * whole_pull / std::cbrt(particles);
    }
    // Those errors fall off slowly with distance, so at a finer accuracy far more of them add up.
    const double softened_weight = std::clamp(std::sqrt(1e-3 / accuracy), 1.0, 3.0);
    return {static_cast<float>(per_source),
            static_cast<float>(0.015 * per_source),
            static_cast<float>(least),
            static_cast<float>(softened_weight),
            static_cast<float>(minimum(5e-7 / accuracy, 1e-2)),
            static_cast<float>(smooth_below)};
  }
};

}  // namespace starling::sim::detail
