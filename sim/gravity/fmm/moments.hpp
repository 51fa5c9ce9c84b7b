// The FMM's upsweep: each node's geometry, then its multipole by P2M or M2M, and what the MAC needs of it.
#pragma once

#include "sim/gravity/fmm/fmm_arrays.hpp"
#include "sim/gravity/fmm/multipole_power.hpp"
#include "sim/tree/geometry.hpp"

namespace starling::sim::detail {

struct MomentVisitor {
  GeometryVisitor geometry;
  FmmArrays gravity;

  template <class Team>
  STARLING_INLINE void visit_leaf(const Team& team, Index index, Range particles) const {
    const float scale = 1 / geometry.visit_leaf(team, index, particles).radius;
    MultipoleSum sum;
    Extremes extremes;
    team.template for_each<leaf_size>(particles, [&](Index particle, bool is_new) STARLING_INLINE_LAMBDA {
      const Body body = gravity.tree.body[particle];
      const float support = gravity.supports.of(gravity.particles.type[particle]);
      const float acceleration = gravity.particles.last_acceleration[particle];
      sum.add_p2m(scale * body.offset, is_new ? body.mass : 0);
      extremes = extremes + Extremes{support, support, is_new ? acceleration : infinity, infinity};
    });
    sum = team.combine(sum, primitives::Sum{});
    extremes = team.combine(extremes, primitives::Sum{});
    // A lone particle where forces cancel must not drive its whole leaf towards a direct sum.
    if (particles.count > 1) extremes.weakest = maximum(extremes.weakest, 0.01F * extremes.next_weakest);
    if (team.leads()) store(index, sum, extremes, particles.count > 8);
  }

  template <class Team>
  STARLING_INLINE void visit_parent(const Team& team, Index index, Range children) const {
    const Node parent = geometry.visit_parent(team, index, children);
    const float scale = 1 / parent.radius;
    MultipoleSum sum;
    Extremes extremes;
    team.template for_each<most_children>(children, [&](Index child, bool is_new) STARLING_INLINE_LAMBDA {
      if (!is_new) return;
      const Node node = gravity.tree.present(child, gravity.tree.is_sparse());
      const CloudData cloud = gravity.cloud[child];
      const float weakest = gravity.target_mac[child].weakest;
      sum.add_m2m(scale * node.seen_from(parent), scale * node.radius, gravity.multipoles.load(child),
                  cloud.zz_moment);
      extremes = extremes + Extremes{gravity.source_mac[child].support, cloud.least_support,
                                     gravity.is_active_node(child) ? weakest : infinity, infinity};
    });
    sum = team.combine(sum, primitives::Sum{});
    extremes = team.combine(extremes, primitives::Sum{});
    if (team.leads()) store(index, sum, extremes, true);
  }

 private:
  struct Extremes {
    float support = 0;
    float least_support = infinity;
    float weakest = infinity;
    float next_weakest = infinity;

    STARLING_INLINE Extremes operator+(const Extremes& other) const {
      return {maximum(support, other.support), minimum(least_support, other.least_support),
              minimum(weakest, other.weakest),
              minimum(maximum(weakest, other.weakest), minimum(next_weakest, other.next_weakest))};
    }
  };

  STARLING_INLINE void store(Index node, const MultipoleSum& sum, const Extremes& extremes,
                             bool has_shape) const {
    const Multipole<float> multipole = sum.result();
    float high_power = 0;
    unrolled<3, multipole_order + 1>([&](auto n) STARLING_INLINE_LAMBDA {
      high_power = maximum(high_power, relative_power<decltype(n)::value>(multipole));
    });
    gravity.multipoles.store(node, multipole);
    gravity.source_mac[node] = {multipole[0], relative_power<2>(multipole), high_power, extremes.support};
    gravity.cloud[node] = {extremes.least_support, sum.zz_moment()};
    const auto [area, volume] = sum.fullness();
    gravity.target_mac[node] = {maximum(extremes.weakest, gravity.tolerance.least_acceleration),
                                has_shape ? Tolerance::share_for(area, volume) : 1};
  }
};

}  // namespace starling::sim::detail
