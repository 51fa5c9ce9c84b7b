// The point masses that a leaf's near list stands for: the particles of other leaves, and the points of
// clouds.
#pragma once

#include "sim/gravity/fmm/near_mac.hpp"

namespace starling::sim::detail {

/// Within which distances a source's pairs are not plain Newtonian ones.
struct Reach {
  float support;
  float close;  ///< As `Tolerance::close_distance`.
};

/// Which formula serves all the pairs of a source with a leaf's targets. They cost about 1, 2 and 3.
enum class PairLaw : std::uint32_t {  // NOLINT(performance-enum-size): as for `Action`
  newtonian,
  outside_core,
  any
};

/// A node of the list, as the target leaf sees it. Its items are its particles, or its marked points.
struct alignas(16) NearNode {
  /// The errors of a leaf's particles mostly cancel, so each counts for only this part of the leaf's mass.
  static constexpr float coherence = 0.25F;

  Vector3f shift;
  float heaviest;  ///< A particle with more mass is left to P2P.
  // Squared distances from the target's centre.
  float p2l_beyond;
  float clear_beyond;  ///< None of a source's pairs is then softened or close.
  float pair_support;  ///< The widest.
  Index node;
  Reach reach;  ///< The support is negative if the particles' own make a difference.
  float age;    ///< The particles of a leaf that has coasted move on from where they were when it was fitted.

  /// `centre` is the target, facing the node's image.
  STARLING_INLINE static NearNode of(const FmmArrays& gravity, const NearMac& mac, const Node& centre,
                                     Index marked, bool may_lag) {
    const Index node = marked & ~cloud_mark;
    const bool is_cloud = node != marked;
    const SourceMac whole = gravity.source_mac[node];
    const Node source = gravity.tree.present(node, may_lag && is_cloud);
    const auto count = static_cast<float>(items_of(gravity, marked).count);
    const float heaviest = maximum(coherence, quotient(1.01F, count)) * whole.mass;
    const float least = maximum(mac.least_support, gravity.cloud[node].least_support);
    const float most = maximum(mac.support, whole.support);
    const float close = is_cloud ? 0 : gravity.tolerance.close_distance(mac.radius + source.radius, least);
    const float clear = mac.radius + maximum(most, close);
    const float p2l = maximum(mac.p2l_distance(heaviest * Tolerance::crowding(mac.radius, source.radius),
                                               most, least == most, gravity.tolerance.softened_weight),
                              close > 0 ? mac.radius + close : 0);
    return {source.seen_from(centre),
            heaviest,
            p2l * p2l,
            clear * clear,
            most,
            node,
            {least >= whole.support ? whole.support : -1, close},
            may_lag && !is_cloud ? gravity.tree.age_of(node) : 0};
  }

  /// The target leaf itself, whose particles all touch it.
  STARLING_INLINE static NearNode own(const FmmArrays& gravity, const NearMac& mac, Index leaf) {
    return {{},
            0,
            infinity,
            infinity,
            infinity,
            leaf,
            {-1, gravity.tolerance.close_distance(mac.radius, mac.least_support)},
            0};
  }

  STARLING_INLINE static Range items_of(const FmmArrays& gravity, Index marked) {
    return marked >= cloud_mark ? Range{cloud_mark, cloud_points} : gravity.tree.particles[marked];
  }

  [[nodiscard]] STARLING_INLINE Body load(const FmmArrays& gravity, Index item) const {
    return item >= cloud_mark ? gravity.point_of_cloud(node, item - cloud_mark) : gravity.tree.body[item];
  }

  /// Moves what was loaded to where it is now, still relative to this node's centre.
  [[nodiscard]] STARLING_INLINE Body moved_on(const FmmArrays& gravity, Index item, Body body,
                                              bool may_lag) const {
    if (may_lag && age > 0 && body.mass > 0)
      body.offset += age * vector_cast<float>(gravity.particles.velocity[item]);
    return body;
  }

  /// For a source that is this far from the box around the targets.
  [[nodiscard]] STARLING_INLINE PairLaw law_at(float gap_squared) const {
    const float outer = maximum(pair_support, reach.close);
    const float inner = maximum(0.5F * pair_support, reach.close);
    return gap_squared > outer * outer   ? PairLaw::newtonian
           : gap_squared > inner * inner ? PairLaw::outside_core
                                         : PairLaw::any;
  }

  [[nodiscard]] STARLING_INLINE Reach reach_of(const FmmArrays& gravity, Index item) const {
    return {reach.support >= 0 ? reach.support : gravity.supports.of(gravity.particles.type[item]),
            reach.close};
  }
};

}  // namespace starling::sim::detail
