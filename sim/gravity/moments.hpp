// The upward pass: each node's multipole, and what the opening test needs to know of it.
#pragma once

#include "sim/gravity/gravity_arrays.hpp"
#include "sim/gravity/multipole_power.hpp"

namespace starling::sim::detail {

struct MomentVisitor {
  GravityArrays gravity;

  STARLING_INLINE void visit_leaf(Index node, Range particles) const {
    const float scale = 1 / gravity.tree.node[node].radius;
    MultipoleSum sum;
    float support = 0;
    float weakest = infinity;
    float next_weakest = infinity;
    for (Index particle = particles.first; particle < particles.end(); ++particle) {
      const Body body = gravity.tree.body[particle];
      sum.add_mass(scale * body.offset, body.mass);
      support = maximum(support, gravity.supports.of(gravity.type[particle]));
      next_weakest = minimum(next_weakest, maximum(weakest, gravity.last_acceleration[particle]));
      weakest = minimum(weakest, gravity.last_acceleration[particle]);
    }
    // A lone particle where forces cancel must not drive its whole leaf towards a direct sum.
    if (particles.count > 1) weakest = maximum(weakest, 0.01F * next_weakest);
    // On a plane or a line errors align, and add up to twice as much.
    if (particles.count > 8) weakest *= minimum(0.5F + 4 * sum.fullness(), 1.0F);
    store(node, sum, support, weakest);
  }

  STARLING_INLINE void visit_parent(Index node, Range children) const {
    const Node parent = gravity.tree.node[node];
    const float scale = 1 / parent.radius;
    MultipoleSum sum;
    float support = 0;
    float weakest = infinity;
    for (Index index = children.first; index < children.end(); ++index) {
      const Node child = gravity.tree.node[index];
      sum.add_multipole(scale * child.seen_from(parent), scale * child.radius,
                        gravity.multipoles.load(index));
      support = maximum(support, gravity.strength[index].support);
      weakest = minimum(weakest, gravity.weakest[index]);
    }
    store(node, sum, support, weakest);
  }

 private:
  STARLING_INLINE void store(Index node, const MultipoleSum& sum, float support, float weakest) const {
    const Multipole<float> multipole = sum.result();
    float high_power = 0;
    unrolled<3, multipole_order + 1>([&](auto n) STARLING_INLINE_LAMBDA {
      high_power = maximum(high_power, relative_power<decltype(n)::value>(multipole));
    });
    gravity.multipoles.store(node, multipole);
    gravity.strength[node] = {multipole[0], relative_power<2>(multipole), high_power, support};
    gravity.weakest[node] = weakest;
  }
};

}  // namespace starling::sim::detail
