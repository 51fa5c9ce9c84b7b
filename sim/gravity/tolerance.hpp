// Turns the accuracy asked for into the limits of the opening test. The figures are fitted with
// bench/step_bench, to keep the 99th percentile of the error below that accuracy.
#pragma once

#include <cmath>

#include "primitives/core/count.hpp"
#include "sim/particles/periodic_box.hpp"

namespace starling::sim::detail {

struct Tolerance {
  float per_source;  ///< The error that one source may add, relative to the target's acceleration.
  float harmless;    ///< The same relative to the source's own pull. It bounds the work where forces cancel.
  float least_acceleration;  ///< Errors count against at least this.
  float largest_cloud;       ///< The radius of a softened cloud, relative to the softening's support.

  /// Of the usual error, for a node of this fullness.
  STARLING_INLINE static float share_for(float area, float volume) {
    return minimum(0.1F + 0.13F * area + 1.6F * volume, 1.0F);
  }

  static Tolerance of(double accuracy, const PeriodicBox& box, double total_mass, Index particles) {
    // More sources add up at a fine accuracy, and the estimate of each is poorer at a coarse one.
    double per_source = 0.15 * accuracy * std::pow(minimum(accuracy / 1e-3, 1e-3 / accuracy), 0.2);
    // On a lattice or glass they add up coherently.
    per_source *= std::pow(minimum(accuracy / 2e-4, 1.0), 0.23);

    double least = 0;
    if (!box.is_open() && particles > 0) {
      // Cells of an even medium are alike, so their errors add up while their pulls cancel.
      per_source /= 5;
      // On a lattice or glass the pulls cancel everywhere; and no work can beat the rounding of the whole
      // box's pull.
      const double whole_pull = total_mass / std::pow(box.volume(), 2.0 / 3);
      least = whole_pull * maximum(0.02 / std::cbrt(particles), 2e-6 / accuracy);
    }
    // The clouds' errors of fourth order all have one sign.
    const double largest_cloud = minimum(0.3, std::pow(2.5 * accuracy, 0.25));
    return {static_cast<float>(per_source), static_cast<float>(0.02 * per_source), static_cast<float>(least),
            static_cast<float>(largest_cloud)};
  }
};

}  // namespace starling::sim::detail
