// The MAC for P2L: beyond which distance from its centre a leaf takes single sources into its local
// expansion.
#pragma once

#include "sim/gravity/fmm/mac.hpp"

namespace starling::sim::detail {

struct NearMac {
  static constexpr Index fewest_targets = 8;  // for fewer, P2P is as fast
  /// Over the radius. With a wider softening some lane nearly always needs it, so P2P does not test for it.
  static constexpr float narrow_support = 0.3F;

  float radius;
  float support;  ///< The widest of the leaf's particles'.
  float least_support;
  float widest_target;  ///< The radius over the distance.
  float allowed_error;

  STARLING_INLINE static NearMac of(const FmmArrays& gravity, Index leaf, float allowed_error,
                                    bool is_sparse) {
    return {gravity.tree.node[leaf].radius, gravity.source_mac[leaf].support,
            gravity.cloud[leaf].least_support, minimum(Mac::widest_target(gravity, is_sparse), 0.7F),
            allowed_error};
  }

  /// With this many of the leaf's particles active.
  [[nodiscard]] STARLING_INLINE NearMac for_targets(Index count) const {
    return {radius, support, least_support, widest_target, count >= fewest_targets ? allowed_error : 0};
  }

  /// For sources of this mass, whose pairs have a support of at most `h`. They are `is_smooth` if all have
  /// that.
  [[nodiscard]] STARLING_INLINE float p2l_distance(float mass, float h, bool is_smooth,
                                                   float softened_weight) const {
    // With t = radius / distance, the error over the source's force is t^5 / (1 - t). The errors of the t^-3
    // sources at that distance add up at random. Over mass / radius², the sum is then close to a multiple of
    // t^6.
    const float per_area = quotient(allowed_error, mass);
    const float newtonian = radius * maximum(std::cbrt(inverse_sqrt(0.5F * per_area * radius * radius)),
                                             quotient(1.0F, widest_target));

    // Inside the softening the field is as smooth as a point's from most of that distance. But the spline's
    // fifth derivative jumps, so the error is also of the fourth order in how far the leaf reaches inside.
    const float depth = 0.48F * h * inverse_sqrt(inverse_sqrt(quotient(per_area * h * h, softened_weight)));
    if (is_smooth && depth >= radius) return newtonian <= 0.75F * h ? 0 : newtonian;
    return maximum(newtonian, h + maximum(radius - depth, 0.0F));
  }
};

}  // namespace starling::sim::detail
