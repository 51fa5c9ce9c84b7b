// Finds each node's centre, radius, box, mass and deepest time level, and each particle's offset from its
// leaf's centre. Both visits return the node, without its children.
#pragma once

#include "primitives/core/operators.hpp"
#include "sim/particles/particle_arrays.hpp"
#include "sim/tree/coasting.hpp"

namespace starling::sim::detail {

struct GeometryVisitor {
  TreeArrays tree;
  ParticleArrays particles;

  template <class Team>
  STARLING_INLINE Node visit_leaf(const Team& team, Index index, Range range) const {
    // Two copies, so that the usual one has no branch between its loads.
    const Clock* const clock = tree.lagging_clock();
    return clock != nullptr ? fit_leaf(team, index, range, clock) : fit_leaf(team, index, range, nullptr);
  }

  template <class Team>
  STARLING_INLINE Node fit_leaf(const Team& team, Index index, Range range, const Clock* clock) const {
    const Vector3d anchor = particles.position[range.first];
    Centroid centroid;
    Extent extent;
    team.template for_each<leaf_size>(range, [&](Index particle, bool is_new) STARLING_INLINE_LAMBDA {
      centroid.add(vector_cast<float>(position_now(particles, clock, particle) - anchor),
                   particles.mass[particle], is_new);
      extent.level = maximum<Level>(extent.level, particles.level[particle]);
      extent.has_gas = extent.has_gas || particles.is_gas(particle);
    });
    centroid = team.combine(centroid, primitives::Sum{});
    Node node{};
    node.set_centre(anchor + centroid.offset(range.count));

    const Vector3d centre = node.centre();
    team.template for_each<leaf_size>(range, [&](Index particle, bool /*is_new*/) STARLING_INLINE_LAMBDA {
      const Vector3f offset = vector_cast<float>(position_now(particles, clock, particle) - centre);
      tree.body[particle] = {offset, particles.mass[particle]};
      extent = extent + Extent{Box<float>::around(offset), dot(offset, offset)};
    });
    if (tree.may_coast()) {
      store_motion<leaf_size>(team, index, range, centroid.mass, [&](Index particle) STARLING_INLINE_LAMBDA {
        return Part{particles.mass[particle], {vector_cast<float>(particles.velocity[particle]), 0}, 0};
      });
    }
    return finish(team, index, node, extent, centroid.mass);
  }

  template <class Team>
  STARLING_INLINE Node visit_parent(const Team& team, Index index, Range children) const {
    const bool may_lag = tree.is_sparse();
    const Node anchor = tree.node[children.first];
    Centroid centroid;
    team.template for_each<most_children>(children, [&](Index child, bool is_new) STARLING_INLINE_LAMBDA {
      centroid.add(tree.present(child, may_lag).seen_from(anchor), tree.mass[child], is_new);
    });
    centroid = team.combine(centroid, primitives::Sum{});
    Node node{};
    node.set_centre(anchor.centre() + centroid.offset(children.count));

    Extent extent;
    team.template for_each<most_children>(children, [&](Index child, bool /*is_new*/) STARLING_INLINE_LAMBDA {
      const PresentNode part = tree.present(child, may_lag);
      const Vector3f offset = part.seen_from(node);
      const Box<float> box = tree.box[child].moved(offset).grown(part.blur);
      const float farthest_corner = length(maximum(-box.low, box.high));
      const float radius = minimum(farthest_corner, length(offset) + part.radius + part.blur);
      extent = extent + Extent{box, radius * radius, tree.level[child],
                               tree.has_gas != nullptr && tree.has_gas[child]};
    });
    if (tree.may_coast()) {
      store_motion<most_children>(team, index, children, centroid.mass,
                                  [&](Index child) STARLING_INLINE_LAMBDA {
                                    return Part{tree.mass[child], tree.coasting.motion[child],
                                                tree.present(child, may_lag).blurred_moment};
                                  });
    }
    return finish(team, index, node, extent, centroid.mass);
  }

 private:
  /// A particle or a child.
  struct Part {
    float mass;
    NodeMotion motion;
    float blurred_moment;
  };

  template <Index most, class Team, class PartOf>
  STARLING_INLINE void store_motion(const Team& team, Index index, Range parts, float mass,
                                    const PartOf& part_of) const {
    const Vector3f anchor = part_of(parts.first).motion.velocity;
    const float per_mass = mass > 0 ? 1 / mass : 0;
    Vector3f mean{};
    float moment = 0;
    team.template for_each<most>(parts, [&](Index item, bool is_new) STARLING_INLINE_LAMBDA {
      const Part part = part_of(item);
      const float share = is_new ? part.mass * per_mass : 0;
      mean += share * (part.motion.velocity - anchor);
      moment += share * part.blurred_moment;
    });
    mean = anchor + team.combine(mean, primitives::Sum{});
    moment = team.combine(moment, primitives::Sum{});
    float spread = 0;
    team.template for_each<most>(parts, [&](Index item, bool /*is_new*/) STARLING_INLINE_LAMBDA {
      const NodeMotion motion = part_of(item).motion;
      spread = maximum(spread, length(motion.velocity - mean) + motion.spread);
    });
    spread = team.combine(spread, primitives::Max{});
    if (!team.leads()) return;
    tree.coasting.motion[index] = {mean, spread};
    tree.coasting.fitting[index] = {tree.coasting.gate->coasted, moment};
    if (tree.coasting.is_stirred != nullptr) tree.coasting.is_stirred[index] = 0;
  }

  struct Centroid {
    float mass = 0;
    Vector3f moment{};
    Vector3f offsets{};

    STARLING_INLINE Centroid operator+(const Centroid& other) const {
      return {mass + other.mass, moment + other.moment, offsets + other.offsets};
    }

    STARLING_INLINE void add(const Vector3f& offset, float weight, bool is_new) {
      const float share = is_new ? 1 : 0;
      *this = *this + Centroid{share * weight, share * weight * offset, share * offset};
    }

    /// Massless particles have no centre of mass, so they take their mean.
    [[nodiscard]] STARLING_INLINE Vector3d offset(Index count) const {
      return vector_cast<double>(1 / (mass > 0 ? mass : static_cast<float>(count)) *
                                 (mass > 0 ? moment : offsets));
    }
  };

  struct Extent {
    Box<float> box = Box<float>::empty();
    float radius_squared = 0;
    Level level = 0;
    bool has_gas = false;

    STARLING_INLINE Extent operator+(const Extent& other) const {
      return {Enclose{}(box, other.box), maximum(radius_squared, other.radius_squared),
              maximum(level, other.level), has_gas || other.has_gas};
    }
  };

  /// Leaves the stored node's children alone: other threads are reading them.
  template <class Team>
  STARLING_INLINE Node finish(const Team& team, Index index, Node node, Extent extent, float mass) const {
    constexpr float smallest_radius = 1e-15F;  // expansions are scaled by its inverse
    extent = team.combine(extent, primitives::Sum{});
    node.radius = maximum(std::sqrt(extent.radius_squared), smallest_radius);
    if (team.leads()) {
      Node& stored = tree.node[index];
      stored.centre_high = node.centre_high;
      stored.centre_low = node.centre_low;
      stored.radius = node.radius;
      tree.box[index] = extent.box;
      tree.mass[index] = mass;
      tree.level[index] = extent.level;
      if (tree.has_gas != nullptr) tree.has_gas[index] = extent.has_gas;
    }
    return node;
  }
};

}  // namespace starling::sim::detail
