// Finds each node's centre, radius, box, mass and deepest time level, and each particle's offset from its
// leaf's centre. Both visits return the node, without its children.
#pragma once

#include "primitives/core/operators.hpp"
#include "sim/particles/particle_arrays.hpp"
#include "sim/tree/tree_arrays.hpp"

namespace starling::sim::detail {

struct GeometryVisitor {
  TreeArrays tree;
  ParticleArrays particles;

  template <class Team>
  STARLING_INLINE Node visit_leaf(const Team& team, Index index, Range range) const {
    const Vector3d anchor = particles.position[range.first];
    Centroid centroid;
    Extent extent;
    team.template for_each<leaf_size>(range, [&](Index particle, bool is_new) STARLING_INLINE_LAMBDA {
      centroid.add(vector_cast<float>(particles.position[particle] - anchor), particles.mass[particle],
                   is_new);
      extent.level = maximum<Index>(extent.level, particles.level[particle]);
    });
    centroid = team.combine(centroid, primitives::Sum{});
    Node node{};
    node.set_centre(anchor + centroid.offset(range.count));

    const Vector3d centre = node.centre();
    team.template for_each<leaf_size>(range, [&](Index particle, bool /*is_new*/) STARLING_INLINE_LAMBDA {
      const Vector3f offset = vector_cast<float>(particles.position[particle] - centre);
      tree.body[particle] = {offset, particles.mass[particle]};
      extent = extent + Extent{Box<float>::around(offset), dot(offset, offset), 0};
    });
    return finish(team, index, node, extent, centroid.mass);
  }

  template <class Team>
  STARLING_INLINE Node visit_parent(const Team& team, Index index, Range children) const {
    const Node anchor = tree.node[children.first];
    Centroid centroid;
    team.template for_each<most_children>(children, [&](Index child, bool is_new) STARLING_INLINE_LAMBDA {
      centroid.add(tree.node[child].seen_from(anchor), tree.mass[child], is_new);
    });
    centroid = team.combine(centroid, primitives::Sum{});
    Node node{};
    node.set_centre(anchor.centre() + centroid.offset(children.count));

    Extent extent;
    team.template for_each<most_children>(children, [&](Index child, bool /*is_new*/) STARLING_INLINE_LAMBDA {
      const Vector3f offset = tree.node[child].seen_from(node);
      const Box<float> box = tree.box[child].moved(offset);
      const float farthest_corner = length(maximum(-box.low, box.high));
      const float radius = minimum(farthest_corner, length(offset) + tree.node[child].radius);
      extent = extent + Extent{box, radius * radius, tree.level[child]};
    });
    return finish(team, index, node, extent, centroid.mass);
  }

 private:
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
    Index level = 0;

    STARLING_INLINE Extent operator+(const Extent& other) const {
      return {Enclose{}(box, other.box), maximum(radius_squared, other.radius_squared),
              maximum(level, other.level)};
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
      tree.level[index] = static_cast<Level>(extent.level);
    }
    return node;
  }
};

}  // namespace starling::sim::detail
