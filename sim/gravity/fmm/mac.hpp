// The multipole acceptance criterion (MAC): what a target node does with a source node. The GPU and the CPU
// both walk the tree by this rule.
//
// An expansion is accepted when its estimated force error is small beside the target's acceleration in the
// last step (after Dehnen 2014, Comput. Astrophys. Cosmol. 1, 1, section 4, eq. 16), and the gap between the
// two nodes is too wide for any pair to be softened.
#pragma once

#include <cmath>
#include <cstdint>

#include "sim/gravity/fmm/fmm_arrays.hpp"
#include "sim/gravity/fmm/multipole_power.hpp"

namespace starling::sim::detail {

enum class Action : std::uint8_t {
  ignore,
  m2l,           ///< Add its multipole to the target's local expansion.
  m2p,           ///< Add its multipole's field at each of the target's particles.
  softened_m2p,  ///< M2P within the softening length, by a `SoftenedCloud`.
  p2p,           ///< Sum over the pairs of particles. Both nodes are leaves.
  open,          ///< Decide again for each of its children.
  defer,         ///< Let each of the target's children decide.
};

class Mac {
 public:
  STARLING_INLINE Mac(const FmmArrays& gravity, Index index, bool is_sparse)
      : node_(gravity.tree.node[index]),
        index_(index),
        support_(gravity.source_mac[index].support),
        is_sparse_(is_sparse) {
    // Where no acceleration is known, as before the first step, a rough pass bounds each error only relative
    // to the source's own force. It supplies the accelerations for a second pass.
    const float weakest = gravity.target_mac[index].weakest;
    const float share = least_share_around(gravity, index);
    const bool is_known = weakest < infinity;
    // In an old tree the active particles have moved furthest, and so lie at the rims, where errors are
    // largest.
    widest_target_ = is_sparse_ ? 0.3F : gravity.particles.gate->is_rebuilding ? 1 : 0.45F;
    allowed_error_ = is_known ? share * gravity.tolerance.per_source * weakest : 0;
    harmless_error_ = is_known ? share * gravity.tolerance.harmless : rough_error;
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
    const SourceMac source_mac = gravity.source_mac[source_index];
    const Vector3f to_source = source.seen_from(node_);
    if (source_mac.mass == 0) return Action::ignore;
    const float radius = is_sparse_ ? source.radius + source.blur : source.radius;
    if (accepts(dot(to_source, to_source), node_.radius, radius, source_mac, source.blurred_moment))
      return Action::m2l;
    if (accepts_as_cloud(gravity, source_index, radius, source_mac, source.blurred_moment))
      return node_.is_leaf() ? Action::softened_m2p : Action::defer;
    if (!node_.is_leaf()) {
      return !source.is_leaf() && source.radius >= opening_ratio * node_.radius ? Action::open
                                                                                : Action::defer;
    }
    if (source.is_leaf())
      return source_index == index_ && image_ == home_image ? Action::ignore : Action::p2p;
    // A leaf cannot be split, so try M2P at its particle nearest to the source. Otherwise a wide leaf beside
    // a dense clump would need P2P with all of the clump.
    if (source.radius < node_.radius) {
      const float r2 = nearest_squared(gravity, to_source);
      const float close = gravity.tolerance.close_distance(node_.radius);
      if (r2 > close * close && accepts(r2, 0, radius, source_mac, source.blurred_moment)) return Action::m2p;
    }
    return Action::open;
  }

 private:
  static constexpr float rough_error = 0.02F;
  /// The source is opened only if it is this much larger than the target; otherwise the target is split. That
  /// gives fewer interactions at equal error.
  static constexpr float opening_ratio = 1.3F;
  static constexpr Index smallest_cloud = 8;  // particles; for fewer, P2P is as fast

  /// The least `Tolerance::share_for` of a node and its three nearest ancestors. A node's sources lie within
  /// a few times its size, so the ancestors show whether those sources form a plane or a line.
  STARLING_INLINE static float least_share_around(const FmmArrays& gravity, Index node) {
    float share = gravity.target_mac[node].share;
    for (int generation = 0; generation < 3 && node != 0; ++generation) {
      node = gravity.tree.parent[node];
      share = minimum(share, gravity.target_mac[node].share);
    }
    return share;
  }

  [[nodiscard]] STARLING_INLINE bool accepts(float r2, float target_radius, float source_radius,
                                             const SourceMac& source_mac, float blurred_moment) const {
    const float inverse_r = inverse_sqrt(r2);
    const float t = target_radius * inverse_r;
    const float s = source_radius * inverse_r;
    const float clearance = 1 - t - s;
    if (t > widest_target_) return false;
    if (!(clearance > maximum(support_, source_mac.support) * inverse_r)) return false;

    // The leading truncation error, relative to the source's force M / r²:
    //
    //   error = sum over k = 0 to p of  C(p, k) P_k s^k t^(p - k),
    //
    // where p is the expansion's order and P_k the source's `relative_power`. P_0 is 1, P_1 is 0, and
    // `high_power` stands for every P_k with k > 2.
    const auto s_to = powers<expansion_order>(1.0F, s);
    const float low = source_mac.low_power;
    const float high = source_mac.high_power;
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
    return error < harmless_error_ * convergence ||
           error * source_mac.mass < allowed_error_ * r2 * convergence;
  }

  /// The MAC for softened M2P: whether the source is so small beside the softening length that its monopole
  /// and quadrupole suffice at all the target's particles.
  [[nodiscard]] STARLING_INLINE bool accepts_as_cloud(const FmmArrays& gravity, Index source, float radius,
                                                      const SourceMac& source_mac,
                                                      float blurred_moment) const {
    if (!(radius < gravity.tolerance.largest_cloud * maximum(support_, source_mac.support))) [[likely]]
      return false;
    // A pair uses the larger of its two softenings. For each target particle, that must be the same for all
    // the source's particles.
    const float support = maximum(gravity.cloud[index_].least_support, gravity.cloud[source].least_support);
    if (support < source_mac.support || !(radius < gravity.tolerance.largest_cloud * support)) return false;
    if (node_.is_leaf() && support < gravity.tolerance.close_distance(node_.radius)) return false;

    const Range own = gravity.tree.particles[index_];
    const Range other = gravity.tree.particles[source];
    if (other.count < smallest_cloud) return false;
    if (image_ == home_image && other.first < own.end() && own.first < other.end()) return false;
    // The first term left out is the octupole. This is its force, relative to mass / support².
    const float size = quotient(radius, support);
    const float error = size * size * size + (is_sparse_ ? quotient(blurred_moment, support * support) : 0);
    return error < harmless_error_ || error * source_mac.mass < allowed_error_ * support * support;
  }

  [[nodiscard]] STARLING_INLINE float nearest_squared(const FmmArrays& gravity, const Vector3f& point) const {
    const Range particles = gravity.tree.particles[index_];
    float nearest = infinity;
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
  float widest_target_;  ///< Its radius over the distance.
  float allowed_error_;
  float harmless_error_;
};

}  // namespace starling::sim::detail
