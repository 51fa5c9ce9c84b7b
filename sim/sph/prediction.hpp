// Keeps what neighbours see of each gas particle up to date around the two neighbour passes.
#pragma once

#include "primitives/core/operators.hpp"
#include "sim/sph/gas_arrays.hpp"
#include "sim/time/neighbour_limits.hpp"
#include "sim/tree/upsweep.hpp"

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
    // Materials publish a state of their own.
    if (!gas.particles.is_active(i) && gas.particles.material == nullptr) {
      const float density = gas.predicted_density(i);
      const ThermalState state = gas.predicted_state(i, density, gas.predicted_length(i));
      gas.thermal[i] = gas.predicted_thermal(i, state, density);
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

  [[nodiscard]] Columns results() const { return Columns(gas.search.reach_squared, gas.bounds); }

  template <class Team>
  STARLING_INLINE void visit_leaf(const Team& team, Index node, Range particles) const {
    const auto own = team.template load<leaf_size>(
        particles, [&](Index i) STARLING_INLINE_LAMBDA { return of_particle(i); });
    Summary sum;
    own.for_each([&](Index turn, bool is_new) STARLING_INLINE_LAMBDA {
      sum = sum + own[turn];
      if (is_new && own[turn].reach_squared > 0)
        gas.search.place[own.item(turn)].reach_squared = own[turn].reach_squared;
    });
    store(team, node, team.combine(sum, primitives::Sum{}));
  }

  template <class Team>
  STARLING_INLINE void visit_parent(const Team& team, Index node, Range children) const {
    store(team, node, bounds_over<most_children>(team, children, [&](Index child) STARLING_INLINE_LAMBDA {
            return Summary{gas.search.reach_squared[child], gas.bounds[child]};
          }));
  }

 private:
  struct Summary {
    float reach_squared = 0;
    GasBounds bounds;

    STARLING_INLINE Summary operator+(const Summary& other) const {
      return {maximum(reach_squared, other.reach_squared), bounds + other.bounds};
    }
  };

  [[nodiscard]] STARLING_INLINE Summary of_particle(Index i) const {
    if (!gas.particles.is_gas(i)) {
      const bool may_blast = gas.particles.blast != nullptr && gas.particles.type[i] == ParticleType::star;
      return {0,
              {Box<float>::empty(), 0, 0, may_blast ? gas.particles.blast[i].radius : gas.sink_radius_of(i)}};
    }
    const float h = gas.particles.smoothing_length[i];
    const float predicted = gas.search.place[i].reach_squared;
    const GasMotion motion = gas.motion[i];
    return {gas.particles.is_active(i) ? h * h : predicted,
            {Box<float>::around(motion.velocity), motion.mass,
             gas.sink_radius > 0 ? gas.particles.density[i] : 0, 0}};
  }

  template <class Team>
  STARLING_INLINE void store(const Team& team, Index node, const Summary& sum) const {
    if (!team.leads()) return;
    gas.search.reach_squared[node] = sum.reach_squared;
    gas.bounds[node] = sum.bounds;
  }
};

}  // namespace starling::sim::detail
