// The multipole acceptance criterion (MAC): what a target node does with a source node. The GPU and the CPU
// both walk the tree by this rule.
//
// An expansion is accepted when its estimated force error is small beside the target's acceleration in the
// last step (after Dehnen 2014, Comput. Astrophys. Cosmol. 1, 1, section 4, eq. 16). Multipoles are
// Newtonian, so what they miss of the softening counts as an error too.
#pragma once

#include <cmath>
#include <cstdint>

#include "sim/gravity/fmm/fmm_arrays.hpp"
#include "sim/gravity/fmm/multipole_power.hpp"

namespace starling::sim::detail {

// NOLINTNEXTLINE(performance-enum-size): a GPU needs more instructions for less than a word
enum class Action : std::uint32_t {
  ignore,
  m2l,    ///< Add its multipole to the target's local expansion.
  m2p,    ///< Add its multipole's field at each of the target's particles.
  cloud,  ///< List the points of softened_cloud.hpp for the near field. The target is a leaf.
  p2p,    ///< List its particles for the near field. Both nodes are leaves.
  open,   ///< Decide again for each of its children.
  defer,  ///< Let each of the target's children decide.
};

/// The least `Tolerance::share_for` of a node, of it and its parent, and so on. A node's sources lie within a
/// few times its size, so its three nearest ancestors show whether they form a plane or a line.
struct Lineage {
  float least_share[3];

  STARLING_INLINE static Lineage of_none() { return {{1, 1, 1}}; }

  [[nodiscard]] STARLING_INLINE Lineage of_child(float share) const {
    return {{share, minimum(share, least_share[0]), minimum(share, least_share[1])}};
  }

  /// The parent's, for a walk that has not come through it.
  STARLING_INLINE static Lineage above(const FmmArrays& gravity, Index node) {
    Lineage lineage{};
    float share = 1;
    STARLING_UNROLL
    for (float& least : lineage.least_share) {
      if (node != 0) {
        node = gravity.tree.parent[node];
        share = minimum(share, gravity.target_mac[node].share);
      }
      least = share;
    }
    return lineage;
  }
};

class Mac {
 public:
  STARLING_INLINE Mac(const FmmArrays& gravity, Index index, bool is_sparse)
      : node_(gravity.tree.node[index]),
        index_(index),
        support_(gravity.source_mac[index].support),
        is_sparse_(is_sparse),
        widest_target_(widest_target(gravity, is_sparse)) {
    // Where no acceleration is known, as before the first step, a rough pass bounds each error only relative
    // to the source's own force. It supplies the accelerations for a second pass.
    const auto [weakest, share] = gravity.target_mac[index];
    allowed_error_ = weakest < infinity ? gravity.tolerance.per_source * weakest : 0;
    if (node_.is_leaf()) allowed_error_ *= gravity.tolerance.slack(weakest);
    harmless_error_ = weakest < infinity ? gravity.tolerance.harmless : 0;
    share_ = share;
  }

  /// The strictest target within a demand, for `may_need_inside`.
  STARLING_INLINE Mac(const FmmArrays& gravity, const Demand& demand)
      : node_{{}, demand.leaf_radius, {}, {}},
        index_(no_node),
        support_(demand.reach),
        is_sparse_(gravity.tree.is_sparse()),
        widest_target_(widest_target(gravity, is_sparse_)),
        share_(1),
        allowed_error_(1 / demand.strictness[0]),
        harmless_error_(1 / demand.strictness[1]) {}

  /// Call it before any other member. Returns the lineage for the target's children.
  STARLING_INLINE Lineage descend_from(const Lineage& parent) {
    const float share = minimum(share_, parent.least_share[2]);
    allowed_error_ *= share;
    harmless_error_ = harmless_error_ > 0 ? share * harmless_error_ : rough_error;
    return parent.of_child(share_);
  }

  /// The largest accepted ratio of a target's radius to a source's distance. In an old tree the active
  /// particles have moved furthest, and so lie at the rims, where errors are largest.
  STARLING_INLINE static float widest_target(const FmmArrays& gravity, bool is_sparse) {
    return is_sparse ? 0.3F : gravity.particles.gate->is_rebuilding ? 1 : 0.45F;
  }

  [[nodiscard]] STARLING_INLINE float allowed_p2l_error(const FmmArrays& gravity) const {
    return allowed_error_ * gravity.tolerance.slack(gravity.target_mac[index_].weakest);
  }

  /// The target node. It is shifted by minus the periodic image's offset, so that sources need no shift.
  [[nodiscard]] STARLING_INLINE const Node& node() const { return node_; }
  [[nodiscard]] STARLING_INLINE Index image() const { return image_; }

  /// Selects the periodic image in which the following sources lie.
  STARLING_INLINE void face(const FmmArrays& gravity, Index image) {
    node_ = gravity.images.facing(gravity.tree.node[index_], image);
    image_ = image;
  }

  [[nodiscard]] STARLING_INLINE Action decide(const FmmArrays& gravity, Index source_index,
                                              const PresentNode& source) const {
    const Action action = choose(gravity, source_index, source);
    const bool enters = action == Action::open || action == Action::p2p;
    return enters && gravity.tree.is_missing_inside(source_index) ? Action::ignore : action;
  }

  [[nodiscard]] STARLING_INLINE Demand demand() const {
    constexpr float no_leaf = 1e-30F;
    return {node_.is_leaf() ? node_.radius : no_leaf, support_, {1 / allowed_error_, 1 / harmless_error_}};
  }

  /// Whether any target that is this far from the source's centre, or farther, may open it or take its
  /// particles.
  [[nodiscard]] STARLING_INLINE bool may_need_inside(const FmmArrays& gravity, Index source_index,
                                                     float distance) const {
    const PresentNode source = gravity.tree.present(source_index, is_sparse_);
    const SourceMac source_mac = gravity.source_mac[source_index];
    if (source_mac.mass == 0) return false;
    // An inner target opens only what is larger, and a leaf that is wider than the source tries M2P.
    const float widest = source.is_leaf()
                             ? node_.radius
                             : maximum(minimum(node_.radius, source.radius), source.radius / opening_ratio);
    return distance <= gravity.tolerance.close_distance(node_.radius) ||
           !accepts(distance * distance, widest, source.radius + source.blur, source_mac,
                    source.blurred_moment);
  }

 private:
  static constexpr float rough_error = 0.02F;
  /// The source is opened only if it is this much larger than the target; otherwise the target is split. That
  /// gives fewer interactions at equal error.
  static constexpr float opening_ratio = 1.3F;
  static constexpr float largest_cloud = 0.7F;  // its radius over its distance
  static constexpr Index smallest_cloud = 10;   // particles; fewer are as fast by themselves

  [[nodiscard]] STARLING_INLINE Action choose(const FmmArrays& gravity, Index source_index,
                                              const PresentNode& source) const {
    const SourceMac source_mac = gravity.source_mac[source_index];
    const Vector3f to_source = source.seen_from(node_);
    if (source_mac.mass == 0) return Action::ignore;
    const float radius = is_sparse_ ? source.radius + source.blur : source.radius;
    const float r2 = dot(to_source, to_source);
    if (accepts(r2, node_.radius, radius, source_mac, source.blurred_moment)) return Action::m2l;
    if (accepts_as_cloud(gravity, source_index, r2, radius, source_mac, source.blurred_moment))
      return node_.is_leaf() ? Action::cloud : Action::defer;
    if (!node_.is_leaf()) {
      return !source.is_leaf() && source.radius >= opening_ratio * node_.radius ? Action::open
                                                                                : Action::defer;
    }
    if (source.is_leaf())
      return source_index == index_ && image_ == home_image ? Action::ignore : Action::p2p;
    // A leaf cannot be split, so try M2P at its particle nearest to the source. Otherwise a wide leaf beside
    // a dense clump would need P2P with all of the clump.
    if (source.radius < node_.radius) {
      const float nearest = nearest_squared(gravity, to_source);
      const float close = gravity.tolerance.close_distance(node_.radius);
      if (nearest > close * close && accepts(nearest, 0, radius, source_mac, source.blurred_moment))
        return Action::m2p;
    }
    return Action::open;
  }

  [[nodiscard]] STARLING_INLINE bool accepts(float r2, float target_radius, float source_radius,
                                             const SourceMac& source_mac, float blurred_moment) const {
    const float inverse_r = inverse_sqrt(r2);
    const float t = target_radius * inverse_r;
    const float s = source_radius * inverse_r;
    const float clearance = 1 - t - s;
    const float support = maximum(support_, source_mac.support) * inverse_r;
    if (!((t <= widest_target_) & (clearance > 0) & (support < 1))) return false;

    // The leading truncation error, relative to the source's force M / r²:
    //
    //   error = sum over k = 0 to p of  C(p, k) P_k s^k t^(p - k),
    //
    // where p is the expansion's order and P_k the source's `relative_power`. P_0 is 1, P_1 is 0, and
    // `high_power` stands for every P_k with k > 2.
    const auto s_to = powers<expansion_order>(1.0F, s);
    const float low = source_mac.low_power;
    // Strong ones mean a lopsided source, whose orders add up more than a round one's do.
    const float high = source_mac.high_power * (1 + 4 * source_mac.high_power);
    float error = t;
    unrolled<2, expansion_order + 1>([&](auto step) STARLING_INLINE_LAMBDA {
      constexpr int k = decltype(step)::value;
      constexpr auto ways =
          static_cast<float>(factorial(expansion_order) / (factorial(k) * factorial(expansion_order - k)));
      error = error * t + ways * (k == 2 ? low : high) * s_to[k];
    });
    if (is_sparse_) error += quotient(blurred_moment, r2 * (1 - t) * (1 - t) * (1 - t) * clearance);
    // The higher orders are taken as a geometric series of ratio (t + s) / 2.
    const float convergence = 1 - 0.5F * (t + s);
    if (clearance < support) {
      // The spline's force falls short of Newton's as the fourth power of the depth within the support. Few
      // particles are at a node's rim, unless its quadrupole is strong.
      const float gap = 1 - 0.9F * t - 0.5F * (1 + low) * s;
      const float depth = maximum(1 - quotient(gap, support), 0.0F);
      error += 8 * convergence * (depth * depth) * (depth * depth);
    }
    return (error < harmless_error_ * convergence) |
           (error * source_mac.mass * Tolerance::crowding(target_radius, source_radius) <
            allowed_error_ * r2 * convergence);
  }

  /// Whether the source is within the softening, and so small that the points of a cloud can stand for it.
  [[nodiscard]] STARLING_INLINE bool accepts_as_cloud(const FmmArrays& gravity, Index source, float r2,
                                                      float radius, const SourceMac& source_mac,
                                                      float blurred_moment) const {
    const float gap = r2 * inverse_sqrt(maximum(r2, 1e-36F)) - node_.radius;
    const auto is_small_at = [&](float support) STARLING_INLINE_LAMBDA {
      // The points lack the octupole, and a part of the next order. This is relative to mass / distance².
      const float distance = maximum(gap, 0.6F * support);
      const float s = quotient(radius, distance);
      const float error =
          gravity.tolerance.softened_weight * s * s * s * (2 * source_mac.high_power + 0.4F * s) +
          (is_sparse_ ? quotient(blurred_moment, distance * distance) : 0);
      return (s < largest_cloud) &
             ((error < harmless_error_) | (error * source_mac.mass < allowed_error_ * distance * distance));
    };
    // Most sources fail before anything more is loaded.
    const float widest = maximum(support_, source_mac.support);
    if (gap - radius >= widest || !is_small_at(widest)) return false;

    // A pair uses the larger of its two softenings. For each target particle, that must be the same for all
    // the source's particles.
    const float support = maximum(gravity.cloud[index_].least_support, gravity.cloud[source].least_support);
    const Range own = gravity.tree.particles[index_];
    const Range other = gravity.tree.particles[source];
    const bool overlaps = (image_ == home_image) & (other.first < own.end()) & (own.first < other.end());
    // An inner node always has enough particles, though few of them may be on this rank.
    const bool is_full = other.count >= smallest_cloud || !gravity.tree.node[source].is_leaf();
    const bool is_resolved = !node_.is_leaf() || support >= gravity.tolerance.close_distance(node_.radius);
    return (support >= source_mac.support) & is_full & !overlaps & is_resolved & is_small_at(support);
  }

  [[nodiscard]] STARLING_INLINE float nearest_squared(const FmmArrays& gravity, const Vector3f& point) const {
    const Range particles = gravity.tree.particles[index_];
    float nearest = infinity;
    STARLING_UNROLL_TWICE
    for (Index particle = particles.first; particle < particles.end(); ++particle) {
      const Vector3f gap = point - gravity.tree.body[particle].offset;
      nearest = minimum(nearest, dot(gap, gap));
    }
    return nearest;
  }

  Node node_;
  Index index_;
  Index image_ = home_image;
  float support_;
  bool is_sparse_;
  float widest_target_;
  float share_;
  float allowed_error_;
  float harmless_error_;
};

}  // namespace starling::sim::detail
