// Finds each node's centre, radius, box and mass, and each particle's offset from its leaf's centre.
#pragma once

#include "sim/tree/tree_arrays.hpp"

namespace starling::sim::detail {

struct GeometryVisitor {
  TreeArrays tree;
  const Vector3d* position;
  const float* mass;

  STARLING_INLINE void visit_leaf(Index index, Range particles) const {
    const Vector3d anchor = position[particles.first];
    Centroid centroid;
    for (Index particle = particles.first; particle < particles.end(); ++particle) {
      centroid.add(vector_cast<float>(position[particle] - anchor), mass[particle]);
    }
    Node node{};
    node.set_centre(anchor + centroid.offset());

    const Vector3d centre = node.centre();
    Box<float> box = Box<float>::empty();
    float radius_squared = 0;
    for (Index particle = particles.first; particle < particles.end(); ++particle) {
      const Vector3f offset = vector_cast<float>(position[particle] - centre);

      box = Enclose{}(box, Box<float>::around(offset));
      radius_squared = maximum(radius_squared, dot(offset, offset));
    }
    store(index, node, std::sqrt(radius_squared), box, centroid.mass);
  }

  /// A thread for each particle, since scattered stores from one for each leaf take five times as long.
  STARLING_INLINE void store_body(Index leaf, Index place) const {
    const Index node = tree.leaf_node[leaf];
    const Range particles = tree.particles[node];
    if (place >= particles.count) return;
    const Index particle = particles.first + place;
    tree.body[particle] = {vector_cast<float>(position[particle] - tree.node[node].centre()), mass[particle]};
  }

  STARLING_INLINE void visit_parent(Index index, Range children) const {
    const Node anchor = tree.node[children.first];
    Centroid centroid;
    for (Index child = children.first; child < children.end(); ++child) {
      centroid.add(tree.node[child].seen_from(anchor), tree.mass[child]);
    }
    Node node{};
    node.set_centre(anchor.centre() + centroid.offset());

    Box<float> box = Box<float>::empty();
    float radius = 0;
    for (Index child = children.first; child < children.end(); ++child) {
      const Vector3f offset = tree.node[child].seen_from(node);
      const Box<float> child_box = tree.box[child].moved(offset);
      const float farthest_corner = length(maximum(-child_box.low, child_box.high));
      box = Enclose{}(box, child_box);
      radius = maximum(radius, minimum(farthest_corner, length(offset) + tree.node[child].radius));
    }
    store(index, node, radius, box, centroid.mass);
  }

 private:
  struct Centroid {
    float mass = 0;
    Vector3f moment{};
    Box<float> extent = Box<float>::empty();

    STARLING_INLINE void add(const Vector3f& offset, float weight) {
      mass += weight;
      moment += weight * offset;
      extent = Enclose{}(extent, Box<float>::around(offset));
    }

    /// Massless particles have no centre of mass, so they take their middle.
    [[nodiscard]] STARLING_INLINE Vector3d offset() const {
      return vector_cast<double>(mass > 0 ? 1 / mass * moment : extent.middle());
    }
  };

  /// Leaves the node's children alone: other threads are reading them.
  STARLING_INLINE void store(Index index, const Node& centred, float radius, const Box<float>& box,
                             float total_mass) const {
    constexpr float smallest_radius = 1e-15F;  // expansions are scaled by its inverse
    Node& node = tree.node[index];
    node.centre_high = centred.centre_high;
    node.centre_low = centred.centre_low;
    node.radius = maximum(radius, smallest_radius);
    tree.box[index] = box;
    tree.mass[index] = total_mass;
  }
};

}  // namespace starling::sim::detail
