// Decides what a target node does with a source node. Both back ends walk by this rule.
//
// An expansion is accepted when the estimate of its error is small beside the target's acceleration in the
// last step (Dehnen 2014, Comput. Astrophys. Cosmol. 1, 1, section 4), and no pair in it is softened.
#pragma once

#include <cmath>
#include <cstdint>

#include "sim/gravity/gravity_arrays.hpp"
#include "sim/gravity/multipole_power.hpp"

namespace starling::sim::detail {

enum class Action : std::uint8_t {
  ignore,
  translate,  ///< Add its multipole to the target's local expansion.
  evaluate,   ///< Evaluate its multipole at each of the target's particles.
  blur,       ///< Evaluate it as a softened cloud at each of the target's particles.
  sum_pairs,  ///< Both are leaves.
  open,       ///< Decide again for each of its children.
  defer,      ///< Let each of the target's children decide.
};

class Target {
 public:
  STARLING_INLINE Target(const GravityArrays& gravity, Index index)
      : node_(gravity.tree.node[index]), index_(index), support_(gravity.strength[index].support) {
    // With no last step, a rough pass by geometry alone supplies the accelerations for a second one.
    const float weakest = gravity.demand[index].weakest;
    const float share = least_share_around(gravity, index);
    const bool is_known = weakest < infinity;
    allowed_error_ = is_known ? share * gravity.tolerance.per_source * weakest : 0;
    harmless_error_ = is_known ? share * gravity.tolerance.harmless : rough_error;
  }

  /// Moved, so that sources can stay where they are.
  [[nodiscard]] STARLING_INLINE const Node& node() const { return node_; }
  [[nodiscard]] STARLING_INLINE Index image() const { return image_; }

  /// Sources are in this image of the box from now on.
  STARLING_INLINE void face(const GravityArrays& gravity, Index image) {
    node_ = gravity.images.facing(gravity.tree.node[index_], image);
    image_ = image;
  }

  [[nodiscard]] STARLING_INLINE Action decide(const GravityArrays& gravity, Index source_index,
                                              const Node& source) const {
    const Strength strength = gravity.strength[source_index];
    const Vector3f to_source = source.seen_from(node_);
    if (strength.mass == 0) return Action::ignore;
    if (accepts(dot(to_source, to_source), node_.radius, source.radius, strength)) return Action::translate;
    if (is_blurred(gravity, source_index, source.radius, strength))
      return node_.is_leaf() ? Action::blur : Action::defer;
    if (!node_.is_leaf()) {
      return !source.is_leaf() && source.radius >= opening_ratio * node_.radius ? Action::open
                                                                                : Action::defer;
    }
    if (source.is_leaf())
      return source_index == index_ && image_ == home_image ? Action::ignore : Action::sum_pairs;
    // A leaf cannot shrink. A wide one beside a dense clump would otherwise sum over all of the clump.
    if (source.radius < node_.radius &&
        accepts(nearest_squared(gravity, to_source), 0, source.radius, strength)) {
      return Action::evaluate;
    }
    return Action::open;
  }

 private:
  static constexpr float rough_error = 0.02F;
  /// Of two nodes of about one size the target is split, which gives fewer interactions at equal error.
  static constexpr float opening_ratio = 1.3F;
  static constexpr Index smallest_cloud = 8;  // particles; fewer are as quickly summed in pairs

  /// A node's sources lie within a few times its size, so it is its ancestors that show how flat they are.
  STARLING_INLINE static float least_share_around(const GravityArrays& gravity, Index node) {
    float share = gravity.demand[node].share;
    for (int generation = 0; generation < 3 && node != 0; ++generation) {
      node = gravity.tree.parent[node];
      share = minimum(share, gravity.demand[node].share);
    }
    return share;
  }

  [[nodiscard]] STARLING_INLINE bool accepts(float r2, float target_radius, float source_radius,
                                             const Strength& strength) const {
    const float inverse_r = inverse_sqrt(r2);
    const float t = target_radius * inverse_r;
    const float s = source_radius * inverse_r;
    const float clearance = 1 - t - s;
    if (!(clearance > maximum(support_, strength.support) * inverse_r)) return false;

    // The first terms left out, relative to the source's pull: sum over k of C(p, k) power_k s^k t^(p - k).
    const auto s_to = powers<expansion_order>(1.0F, s);
    const float low = strength.low_power;
    const float high = strength.high_power;
    float error = t;
    unrolled<2, expansion_order + 1>([&](auto step) STARLING_INLINE_LAMBDA {
      constexpr int k = decltype(step)::value;
      constexpr auto ways =
          static_cast<float>(factorial(expansion_order) / (factorial(k) * factorial(expansion_order - k)));
      error = error * t + ways * (k == 2 ? low : high) * s_to[k];
    });
    // The later terms form a geometric series.
    const float convergence = 1 - 0.5F * (t + s);
    return error < harmless_error_ * convergence || error * strength.mass < allowed_error_ * r2 * convergence;
  }

  /// Whether softening hides the source's inner structure from all the target's particles.
  [[nodiscard]] STARLING_INLINE bool is_blurred(const GravityArrays& gravity, Index source, float radius,
                                                const Strength& strength) const {
    if (!(radius < gravity.tolerance.largest_cloud * maximum(support_, strength.support))) [[likely]]
      return false;
    // Each target must see one softening in the whole source.
    const float support =
        maximum(gravity.softness[index_].least_support, gravity.softness[source].least_support);
    if (support < strength.support || !(radius < gravity.tolerance.largest_cloud * support)) return false;

    const Range own = gravity.tree.particles[index_];
    const Range other = gravity.tree.particles[source];
    if (other.count < smallest_cloud) return false;
    if (image_ == home_image && other.first < own.end() && own.first < other.end()) return false;
    // The first term left out, relative to mass / support².
    const float size = quotient(radius, support);
    const float error = size * size * size;
    return error < harmless_error_ || error * strength.mass < allowed_error_ * support * support;
  }

  [[nodiscard]] STARLING_INLINE float nearest_squared(const GravityArrays& gravity,
                                                      const Vector3f& point) const {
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
  float allowed_error_;
  float harmless_error_;
};

}  // namespace starling::sim::detail
