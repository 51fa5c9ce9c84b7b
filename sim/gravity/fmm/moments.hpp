// The FMM's upsweep: each node's geometry, then its multipole by P2M or M2M, and what the MAC needs of it.
#pragma once

#include "sim/gravity/fmm/fmm_arrays.hpp"
#include "sim/gravity/fmm/multipole_power.hpp"
#include "sim/tree/geometry.hpp"

namespace starling::sim::detail {

struct MomentVisitor {
  GeometryVisitor geometry;
  FmmArrays gravity;

  [[nodiscard]] Columns results() const {
    return gravity.add_moments_to(geometry.results().add(gravity.target_mac));
  }

  template <class Team>
  STARLING_INLINE void visit_leaf(const Team& team, Index index, Range particles) const {
    const auto own = team.template load<leaf_size>(particles, [&](Index i) STARLING_INLINE_LAMBDA {
      return Particle{gravity.particles.last_acceleration[i], gravity.particles.type[i]};
    });
    const auto fitted = geometry.visit_leaf(team, index, particles);
    const float scale = quotient(1.0F, fitted.node.radius);
    MultipoleSum sum;
    Extremes extremes;
    own.for_each([&](Index turn, bool is_new) STARLING_INLINE_LAMBDA {
      const Body body = fitted.parts[turn];
      const float support = gravity.supports.of(own[turn].type);
      sum.add_p2m(scale * body.offset, is_new ? body.mass : 0);
      extremes = extremes + Extremes{support, support, is_new ? own[turn].acceleration : infinity, infinity};
    });
    sum = team.combine(sum, primitives::Sum{});
    extremes = team.combine(extremes, primitives::Sum{});
    // A lone particle where forces cancel must not drive its whole leaf towards a direct sum.
    if (particles.count > 1) extremes.weakest = maximum(extremes.weakest, 0.01F * extremes.next_weakest);
    if (team.leads()) store(index, sum, extremes, particles.count > 8);
  }

  template <class Team>
  STARLING_INLINE void visit_parent(const Team& team, Index index, Range children) const {
    const auto own = team.template load<most_children>(children, [&](Index child) STARLING_INLINE_LAMBDA {
      return Child{gravity.multipoles.load(child), gravity.cloud[child], gravity.source_mac[child].support,
                   gravity.target_mac[child].weakest, gravity.is_active_node(child)};
    });
    const auto fitted = geometry.visit_parent(team, index, children);
    const float scale = quotient(1.0F, fitted.node.radius);
    MultipoleSum sum;
    Extremes extremes;
    own.for_each([&](Index turn, bool is_new) STARLING_INLINE_LAMBDA {
      if (!is_new) return;
      const Node& node = fitted.parts[turn];
      const Child& child = own[turn];
      sum.add_m2m(scale * node.seen_from(fitted.node), scale * node.radius, child.multipole,
                  child.cloud.zz_moment);
      extremes = extremes + Extremes{child.support, child.cloud.least_support,
                                     child.is_active ? child.weakest : infinity, infinity};
    });
    sum = team.combine(sum, primitives::Sum{});
    extremes = team.combine(extremes, primitives::Sum{});
    if (team.leads()) store(index, sum, extremes, true);
  }

 private:
  struct Particle {
    float acceleration;
    ParticleType type;
  };

  struct Child {
    Multipole<float> multipole;
    CloudData cloud;
    float support;
    float weakest;
    bool is_active;
  };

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
