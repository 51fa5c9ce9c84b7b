// Turns the accuracy asked for into the limits of the multipole acceptance criterion (MAC). The figures are
// fitted with bench/step_bench, to keep the 99th percentile of the force error below that accuracy.
#pragma once

#include <cmath>

#include "primitives/core/count.hpp"
#include "sim/particles/periodic_box.hpp"

namespace starling::sim::detail {

struct Tolerance {
  float per_source;  ///< The error that one source may add, relative to the target's acceleration.
  float harmless;    ///< Or relative to the source's own force. It bounds the work where forces cancel.
  float least_acceleration;  ///< A floor on the target's acceleration in the MAC.
  float largest_cloud;       ///< The largest radius for softened M2P, over the softening's support.
  float close_share;

  /// Offsets in a leaf are rounded to 6e-8 of its radius. Pairs closer than this need the positions
  /// themselves. So do the very closest, whose r^-3 would overflow.
  [[nodiscard]] STARLING_INLINE float close_distance(float radius) const {
    return maximum(close_share * radius, 1e-11F);
  }

  /// The fraction of the usual error that is allowed in a node of this `MultipoleSum::Fullness`. Errors from
  /// sources on a plane or a line align, so each must be smaller.
  STARLING_INLINE static float share_for(float area, float volume) {
    return minimum(0.1F + 0.13F * area + 1.6F * volume, 1.0F);
  }

  static Tolerance of(double accuracy, const PeriodicBox& box, double total_mass, Index particles) {
    // The limit is tightened on both sides of 1e-3: a finer accuracy adds up the errors of more sources, and
    // a coarser one estimates each error less well.
    double per_source = 0.15 * accuracy * std::pow(minimum(accuracy / 1e-3, 1e-3 / accuracy), 0.2);
    // On a lattice or glass the errors add up coherently.
    per_source *= std::pow(minimum(accuracy / 2e-4, 1.0), 0.23);

    double least = 0;
    if (!box.is_open() && particles > 0) {
      // The cells of a uniform medium are alike, so their errors add up while their forces cancel.
      per_source /= 5;
      // On a lattice or glass the acceleration is near zero everywhere, so the MAC needs a floor. The second
      // term keeps the error asked for above the rounding error of the whole box's force.
      const double whole_pull = total_mass / std::pow(box.volume(), 2.0 / 3);
      least = whole_pull * maximum(0.02 / std::cbrt(particles), 2e-6 / accuracy);
    }
    // The fourth-order errors of softened M2P all have one sign, so (radius / support)^4 is limited too.
    const double largest_cloud = minimum(0.3, std::pow(2.5 * accuracy, 0.25));
    return {static_cast<float>(per_source), static_cast<float>(0.02 * per_source), static_cast<float>(least),
            static_cast<float>(largest_cloud), static_cast<float>(minimum(5e-7 / accuracy, 1e-2))};
  }
};

}  // namespace starling::sim::detail
