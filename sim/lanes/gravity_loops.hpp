// The FMM's inner loops on the CPU, in SIMD lanes. For M2L each lane holds a source; for P2P, M2P and L2P
// each lane holds a target particle.
#pragma once

#include "sim/lanes/lane_loops.hpp"
#include "sim/lanes/lanes.hpp"

namespace starling::sim::detail {
namespace {  // NOLINT(google-build-namespaces,misc-anonymous-namespace-in-header,cert-dcl59-cpp)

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
  for (int term = 0; term < harmonic_terms(expansion_order); ++term) {
    for (Index lane = 0; lane < lane_count; ++lane) local[term] += sums[term][lane];
  }
}

struct GravityTargets {
  Vector<Lanes> offset;
  Lanes inverse_support;
  Lanes place;  ///< The target's index in its leaf.
};

/// P2P terms are summed for each source leaf, and then for batches of this many leaves. One running sum over
/// a long list would round its small terms away.
constexpr Index leaves_per_sum = 16;

STARLING_INLINE GravityField<float> exact_p2p(const FmmArrays& gravity, Index particle, SourceNode near) {
  const ExactPoint target = gravity.exact_point(particle, near.image);
  const Range sources = gravity.tree.particles[near.node];
  GravityField<float> sum{};
  for (Index source = sources.first; source < sources.end(); ++source) {
    if (source != particle || near.image != home_image)
      add_close_pair(sum, target, gravity.exact_point(source));
  }
  return sum;
}

template <bool is_own_leaf>
STARLING_INLINE GravityField<Lanes> p2p(const FmmArrays& gravity, Index target, SourceNode near,
                                        const GravityTargets& targets, const Index* particles, Index count) {
  GravityField<Lanes> field{};
  const Index leaf = near.node;
  const Node centre = gravity.images.facing(gravity.tree.node[target], near.image);
  const Range sources = gravity.tree.particles[leaf];
  const Vector<Lanes> origin = targets.offset - splat<Lanes>(gravity.tree.node[leaf].seen_from(centre));
  const float close = gravity.close_distance(target, is_own_leaf ? 0 : gravity.tree.node[leaf].radius);
  const float support =
      maximum(maximum(gravity.source_mac[target].support, gravity.source_mac[leaf].support), close);
  const float age = gravity.tree.is_sparse() ? gravity.tree.age_of(leaf) : 0;
  for (Index place = 0; place < sources.count; ++place) {
    Body source = gravity.tree.body[sources.first + place];
    if (age > 0) source.offset += age * vector_cast<float>(gravity.particles.velocity[sources.first + place]);
    const Vector<Lanes> to_source = splat<Lanes>(source.offset) - origin;
    Lanes r2 = dot(to_source, to_source);
    if constexpr (is_own_leaf)
      r2 = select(targets.place == static_cast<float>(place), splat<Lanes>(infinity), r2);
    if (any_below(r2, splat<Lanes>(support * support))) {
      if (any_below(r2, splat<Lanes>(close * close))) [[unlikely]] {
        GravityField<Lanes> exact{};
        for (Index lane = 0; lane < count; ++lane)
          set_lane(exact, lane, exact_p2p(gravity, particles[lane], near));
        return exact;
      }
      const Lanes inverse_support =
          splat<Lanes>(gravity.supports.inverse_of(gravity.particles.type[sources.first + place]));
      add_softened(field, to_source, r2, splat<Lanes>(source.mass),
                   minimum(targets.inverse_support, inverse_support));
    } else {
      add_newtonian(field, to_source, r2, splat<Lanes>(source.mass));
    }
  }
  return field;
}

STARLING_INLINE void add_m2p(const FmmArrays& gravity, Index target, NodeList sources,
                             const GravityTargets& targets, GravityField<Lanes>& field) {
  Local<Lanes, 1> sums{};
  for (Index item = 0; item < sources.size; ++item) {
    const auto [marked, image] = sources.sources[item];
    const Index index = marked & ~softened_mark;
    const Node source = gravity.tree.present(index, gravity.tree.is_sparse());
    const Vector<Lanes> from_source =
        splat<Lanes>(gravity.images.facing(gravity.tree.node[target], image).seen_from(source)) +
        targets.offset;
    if (marked != index) {
      gravity.add_softened_m2p(field, index, -from_source, targets.inverse_support);
      continue;
    }
    const Multipole<float> multipole = gravity.multipoles.load(index);
    Multipole<Lanes> in_all_lanes;
    for (int term = 0; term < harmonic_terms(multipole_order); ++term) {
      in_all_lanes[term] = splat<Lanes>(multipole[term]);
    }
    add_m2l<1>(sums, Lanes{}, in_all_lanes, splat<Lanes>(source.radius), from_source);
  }
  add_local(field, sums);
}

/// Stores the field of a leaf's active particles: P2P with itself and `near`, M2P from `m2p`, and L2P.
[[gnu::flatten]] inline void finish_leaf(const FmmArrays& gravity, Index leaf, NodeList near, NodeList m2p,
                                         const Local<float>& local) {
  const Range range = gravity.tree.particles[leaf];
  Index active[leaf_size];
  Index count = 0;
  for (Index particle = range.first; particle < range.end(); ++particle) {
    if (gravity.particles.is_active(particle)) active[count++] = particle;
  }
  for (Index first = 0; first < count; first += lane_count) {
    GravityTargets targets;
    for (Index lane = 0; lane < lane_count; ++lane) {
      const Index particle = active[minimum(first + lane, count - 1)];  // spare lanes repeat the last target
      set_lane(targets.offset, lane, gravity.tree.body[particle].offset);
      set_lane(targets.inverse_support, lane, gravity.supports.inverse_of(gravity.particles.type[particle]));
      set_lane(targets.place, lane, static_cast<float>(particle - range.first));
    }
    const Index used = minimum(lane_count, count - first);
    GravityField<Lanes> field = p2p<true>(gravity, leaf, {leaf, home_image}, targets, active + first, used);
    for (Index batch = 0; batch < near.size; batch += leaves_per_sum) {
      GravityField<Lanes> part{};
      for (Index item = batch; item < minimum(batch + leaves_per_sum, near.size); ++item)
        part += p2p<false>(gravity, leaf, near.sources[item], targets, active + first, used);
      field += part;
    }
    add_m2p(gravity, leaf, m2p, targets, field);

    Local<Lanes> in_all_lanes;
    for (int term = 0; term < harmonic_terms(expansion_order); ++term)
      in_all_lanes[term] = splat<Lanes>(local[term]);
    add_local(field, l2l<1>(in_all_lanes, gravity.tree.node[leaf].radius, targets.offset, 0));
    for (Index lane = 0; lane < used; ++lane) {
      gravity.particles.gravity[active[first + lane]] = {get_lane<GravityField<float>>(field, lane)};
    }
  }
}

}  // namespace
}  // namespace starling::sim::detail
