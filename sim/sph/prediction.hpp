// Keeps what neighbours see of each gas particle up to date around the two neighbour passes.
#pragma once

#include "primitives/core/operators.hpp"
#include "sim/sph/gas_arrays.hpp"
#include "sim/time/neighbour_limits.hpp"

namespace starling::sim::detail {

/// Before the density pass, which finds an active particle's density anew.
struct PredictGas {
  GasArrays gas;

  STARLING_DEVICE void operator()(Index i) const {
    NeighbourLimits{gas.particles.neighbour_limit}.clear(i);
    if (!gas.particles.is_gas(i)) {
      gas.search.place[i] = SourcePlace::nowhere();
      gas.store(i, {});
      return;
    }
    const SourcePlace place = gas.predicted_place(i, gas.search.tree.body[i].offset);
    const GasMotion motion = gas.predicted_motion(i);
    if (!gas.particles.is_active(i)) {
      const float density = gas.predicted_density(i);
      const ThermalState state = gas.predicted_state(i, density);
      gas.thermal[i] = gas.predicted_thermal(i, state.sound_speed, density);
      gas.store(i, state);
    }
    gas.search.place[i] = place;
    gas.motion[i] = motion;
  }
};

/// Before the force pass. Publishes the new smoothing lengths, which the density pass could not do while
/// neighbours were reading the old ones, and finds each node's longest and its bounds.
struct ReachVisitor {
  GasArrays gas;

  template <class Team>
  STARLING_INLINE void visit_leaf(const Team& team, Index node, Range particles) const {
    float largest = 0;
    GasBounds bounds;
    team.template for_each<leaf_size>(particles, [&](Index i, bool is_new) STARLING_INLINE_LAMBDA {
      if (!is_new) return;
      if (!gas.particles.is_gas(i)) {
        bounds.sink_radius = maximum(bounds.sink_radius, gas.sink_radius_of(i));
        return;
      }
      float& reach_squared = gas.search.place[i].reach_squared;
      const float h = gas.particles.smoothing_length[i];
      if (gas.particles.is_active(i)) reach_squared = h * h;
      largest = maximum(largest, reach_squared);
      bounds = bounds + GasBounds{Box<float>::around(gas.motion[i].velocity), gas.motion[i].mass,
                                  gas.sink_radius > 0 ? gas.particles.density[i] : 0, 0};
    });
    store(team, node, largest, bounds);
  }

  template <class Team>
  STARLING_INLINE void visit_parent(const Team& team, Index node, Range children) const {
    float largest = 0;
    GasBounds bounds;
    team.template for_each<most_children>(children, [&](Index child, bool /*is_new*/) STARLING_INLINE_LAMBDA {
      largest = maximum(largest, gas.search.reach_squared[child]);
      bounds = bounds + gas.bounds[child];
    });
    store(team, node, largest, bounds);
  }

  template <class Team>
  STARLING_INLINE void store(const Team& team, Index node, float largest, GasBounds bounds) const {
    largest = team.combine(largest, primitives::Max{});
    bounds = team.combine(bounds, primitives::Sum{});
    if (!team.leads()) return;
    gas.search.reach_squared[node] = largest;
    gas.bounds[node] = bounds;
  }
};

}  // namespace starling::sim::detail
