// Limits the step of gas by all other gas, and not only by its neighbours, so that nothing arrives between
// two steps (after Springel 2010, MNRAS 401, 791):
//
//   dt = share max(r, h) / speed of approach
//
// Sound is left out, since it passes from neighbour to neighbour and wakes them.
//
// Far heavier gas is a wall at the edge of a particle's kernel, and steeper than the Courant step allows for.
// Near it that step is cut by a weak power of the ratio of masses.
#pragma once

#include "sim/sph/gas_arrays.hpp"
#include "sim/tree/search.hpp"

namespace starling::sim::detail {

struct Approach {
  GasArrays gas;
  float share;
  float max_step;
  bool is_shared;  ///< Then only the shortest step matters.

  [[nodiscard]] STARLING_INLINE Demand demand_of(Index node) const {
    return gas.demand_of(
        node, [&](Index i) STARLING_INLINE_LAMBDA { return wall * gas.particles.smoothing_length[i]; });
  }

  [[nodiscard]] STARLING_INLINE bool may_enter(const Demand& demand, Gaps gaps, Index source) const {
    const float near = 0.5F * gas.search.tree.node[source].radius + demand.leaf_radius;
    return gas.bounds[source].has_gas() && !(gaps.to_box > maximum(demand.reach, near));
  }

  [[nodiscard]] Cargo cargo(bool is_sparse) const {
    Cargo cargo = gas.cargo(is_sparse);
    cargo.of_nodes.add(gas.bounds);
    return cargo;
  }

  template <class Team>
  STARLING_INLINE void operator()(const Team& team, Index leaf) const {
    const TreeArrays& tree = gas.search.tree;
    if (!gas.bounds[leaf].has_gas()) return;
    const Range range = tree.particles[leaf];
    Targets own;
    team.share(range, [&](Index i) STARLING_INLINE_LAMBDA {
      if (!gas.is_active_gas(i)) return;
      const float step = step_of(gas.particles.step_bound[i]);
      const float h = gas.particles.smoothing_length[i];
      own = own + Targets{Box<float>::around(gas.search.place[i].offset),
                          Box<float>::around(gas.motion[i].velocity),
                          h,
                          h,
                          gas.motion[i].mass,
                          step,
                          step};
    });
    own = team.combine(own, primitives::Sum{});
    if (own.least_h == infinity) return;
    const Surroundings around(tree, gas.search.box, leaf, own.box);
    const float cap = is_shared ? minimum(own.shortest, max_step) : max_step;

    float far_step = infinity;
    team.walk(
        tree,
        [&](Index node) STARLING_INLINE_LAMBDA {
          const GasBounds other = gas.bounds[node];
          const float gap = around.gap_to(tree, node);
          if (other.mass > heavy * own.least_mass && gap < wall * own.largest_h) return true;
          const float step = least_step(gap, own.least_h, own.velocity, other);
          if (!other.has_gas() || !(step < minimum(minimum(own.longest, cap), far_step))) return false;
          // From afar the bound is near enough.
          if (gap < 0.5F * (tree.node[node].radius + own.box.longest_side())) return true;
          far_step = step;
          return false;
        },
        [&](Index node) STARLING_INLINE_LAMBDA {
          own.longest = meet(team, range, around, node, cap);
          return true;
        });

    far_step = team.combine(far_step, primitives::Min{});
    if (!(far_step < own.longest)) return;
    team.share(range, [&](Index i) STARLING_INLINE_LAMBDA {
      if (gas.is_active_gas(i)) tighten(gas.particles.step_bound[i], StepRule::approaching_gas, far_step);
    });
  }

 private:
  static constexpr float heavy = 16;
  static constexpr float wall = 1.3F;  ///< In smoothing lengths.

  struct Targets {
    Box<float> box = Box<float>::empty();
    Box<float> velocity = Box<float>::empty();
    float least_h = infinity;
    float largest_h = 0;
    float least_mass = infinity;
    float shortest = infinity;
    float longest = 0;

    STARLING_INLINE Targets operator+(const Targets& other) const {
      return {Enclose{}(box, other.box),
              Enclose{}(velocity, other.velocity),
              minimum(least_h, other.least_h),
              maximum(largest_h, other.largest_h),
              minimum(least_mass, other.least_mass),
              minimum(shortest, other.shortest),
              maximum(longest, other.longest)};
    }
  };

  [[nodiscard]] STARLING_INLINE float least_step(float gap, float h, const Box<float>& velocity,
                                                 const GasBounds& other) const {
    return share * maximum(gap, h) * inverse_sqrt(velocity.span_squared(other.velocity));
  }

  /// Tightens the active targets' bounds by each pair, and returns the longest step that is left.
  template <class Team>
  [[nodiscard]] STARLING_INLINE float meet(const Team& team, Range targets, const Surroundings& around,
                                           Index leaf, float cap) const {
    const TreeArrays& tree = gas.search.tree;
    const Range sources = tree.particles[leaf];
    const Vector3f shift = around.shift_of(tree, leaf);
    const Index lagging = tree.if_lagging(leaf, tree.is_sparse());
    const float radius = tree.node[leaf].radius + tree.present(leaf, lagging != no_node).blur;
    float longest = 0;
    team.share(targets, [&](Index i) STARLING_INLINE_LAMBDA {
      if (!gas.is_active_gas(i)) return;
      const Vector3f origin = gas.search.place[i].offset - shift;
      const Vector3f velocity = gas.motion[i].velocity;
      const float h = gas.particles.smoothing_length[i];
      const float gap = length(around.nearest(origin)) - radius;
      float step = step_of(gas.particles.step_bound[i]);
      if (const float ratio = heavy * gas.motion[i].mass / gas.bounds[leaf].mass; ratio < 1 && gap < wall * h)
        step = tighten(gas.particles.step_bound[i], StepRule::courant,
                       gas.particles.gas_step[i] * std::sqrt(std::sqrt(ratio)));
      if (least_step(gap, h, Box<float>::around(velocity), gas.bounds[leaf]) < minimum(step, cap)) {
        const float inverse_h = 1 / h;
        float rate = 0;
        for (Index j = sources.first; j < sources.end(); ++j) {
          const SourcePlace place = gas.place_now(j, lagging);
          if (place.reach_squared == 0) continue;
          const Vector3f apart = around.nearest(place.offset - origin);
          const float inverse_r = inverse_sqrt(dot(apart, apart) + 1e-36F);
          const float closing = dot(velocity - gas.motion_now(j, lagging).velocity, apart) * inverse_r;
          rate = maximum(rate, closing * minimum(inverse_r, inverse_h));
        }
        step = tighten(gas.particles.step_bound[i], StepRule::approaching_gas, share / rate);
      }
      longest = maximum(longest, step);
    });
    return team.combine(longest, primitives::Max{});
  }
};

}  // namespace starling::sim::detail
