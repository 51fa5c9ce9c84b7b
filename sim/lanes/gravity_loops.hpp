// The FMM's inner loops on the CPU, in SIMD lanes. For M2L each lane holds a source; for M2P and L2P each
// lane holds a target particle.
#pragma once

#include "sim/lanes/lane_loops.hpp"
#include "sim/lanes/near_loops.hpp"

namespace starling::sim::detail {
namespace {  // NOLINT(google-build-namespaces,misc-anonymous-namespace-in-header,cert-dcl59-cpp)

template <int terms>
STARLING_INLINE void add_up_lanes(const Series<Lanes, terms>& sums, Series<float, terms>& total) {
  for (int term = 0; term < terms; ++term) {
    for (Index lane = 0; lane < lane_count; ++lane) total[term] += sums[term][lane];
  }
}

[[gnu::flatten]] inline void m2l(const FmmArrays& gravity, Index index, NodeList sources,
                                 Local<float>& local) {
  const Node target = gravity.tree.node[index];
  const bool may_lag = gravity.tree.is_sparse();
  Local<Lanes> sums{};
  for (Index first = 0; first < sources.size; first += lane_count) {
    Multipole<Lanes> multipoles;
    Vector<Lanes> from_source;
    Lanes radius;
    for (Index lane = 0; lane < lane_count; ++lane) {
      // Spare lanes repeat the first source, with no mass.
      const bool is_used = first + lane < sources.size;
      const auto [source, image] = sources.sources[is_used ? first + lane : first];
      set_lane(multipoles, lane, is_used ? gravity.multipoles.load(source) : Multipole<float>{});
      set_lane(from_source, lane,
               gravity.images.facing(target, image).seen_from(gravity.tree.present(source, may_lag)));
      set_lane(radius, lane, gravity.tree.node[source].radius);
    }
    add_m2l<expansion_order>(sums, splat<Lanes>(target.radius), multipoles, radius, from_source);
  }
  add_up_lanes(sums, local);
}

template <int terms>
STARLING_INLINE Series<Lanes, terms> in_all_lanes(const Series<float, terms>& series) {
  Series<Lanes, terms> result;
  for (int term = 0; term < terms; ++term) result[term] = splat<Lanes>(series[term]);
  return result;
}

STARLING_INLINE void add_m2p(const FmmArrays& gravity, Index target, NodeList sources, TargetGroup& targets) {
  Local<Lanes, 1> sums{};
  for (Index item = 0; item < sources.size; ++item) {
    const auto [index, image] = sources.sources[item];
    const Node source = gravity.tree.present(index, gravity.tree.is_sparse());
    const Vector<Lanes> from_source =
        splat<Lanes>(gravity.images.facing(gravity.tree.node[target], image).seen_from(source)) +
        targets.offset;
    add_m2l<1>(sums, Lanes{}, in_all_lanes(gravity.multipoles.load(index)), splat<Lanes>(source.radius),
               from_source);
  }
  add_local(targets.field, sums);
}

/// Stores the field of a leaf's active particles: P2P and P2L from itself and `near`, M2P from `m2p`, and
/// L2P.
[[gnu::flatten]] inline void finish_leaf(const FmmArrays& gravity, Index leaf, NodeList near, NodeList m2p,
                                         const Local<float>& far, float allowed_error) {
  LeafTargets targets(gravity, leaf);
  if (targets.count == 0) return;
  NearSum sum(gravity, leaf, targets, allowed_error);
  for (Index item = 0; item < near.size; ++item) sum.add(near.sources[item]);
  sum.empty_batch();

  Local<float> local = far;
  SoftenedLocal<float> softened{};
  add_up_lanes(sum.local, local);
  if (sum.has_softened) {
    add_up_lanes(sum.softened.times_r2, softened.times_r2);
    add_up_lanes(sum.softened.times_r4, softened.times_r4);
  }
  const float radius = gravity.tree.node[leaf].radius;
  for (Index first = 0; first < targets.count; first += lane_count) {
    TargetGroup& group = targets.groups[first / lane_count];
    add_m2p(gravity, leaf, m2p, group);
    add_local(group.field, l2l<1>(in_all_lanes(local), radius, group.offset, 0));
    if (sum.has_softened)
      add_softened_l2p(group.field, {in_all_lanes(softened.times_r2), in_all_lanes(softened.times_r4)},
                       radius, group.offset);
    for (Index lane = 0; lane < minimum(lane_count, targets.count - first); ++lane)
      gravity.particles.gravity[targets.particle[first + lane]] = {
          get_lane<GravityField<float>>(group.field, lane)};
  }
}

}  // namespace
}  // namespace starling::sim::detail
