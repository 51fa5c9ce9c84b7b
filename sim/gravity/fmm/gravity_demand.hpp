// What the FMM's walk needs of other ranks; see sim/tree/demand.hpp.
#pragma once

#include "sim/gravity/fmm/mac.hpp"

namespace starling::sim::detail {

struct GravityDemand {
  FmmArrays gravity;

  [[nodiscard]] STARLING_INLINE Demand demand_of(Index node) const {
    Mac target(gravity, node, false);
    target.descend_from(Lineage::above(gravity, node));
    return target.demand();
  }

  [[nodiscard]] STARLING_INLINE bool may_enter(const Demand& demand, Gaps gaps, Index source) const {
    return Mac(gravity, demand).may_need_inside(gravity, source, gaps.to_centre);
  }

  [[nodiscard]] Cargo cargo(bool is_sparse) const {
    const ParticleArrays& particles = gravity.particles;
    Cargo cargo = Cargo::of(gravity.tree, is_sparse);
    gravity.add_moments_to(cargo.of_nodes);
    cargo.of_particles.add(particles.type, particles.position);
    if (is_sparse) {
      cargo.of_particles.add(gravity.tree.body, particles.velocity, particles.level);
    } else {
      cargo.of_particles.add(particles.mass);
      cargo.position = particles.position;
      cargo.mass = particles.mass;
    }
    return cargo;
  }
};

}  // namespace starling::sim::detail
