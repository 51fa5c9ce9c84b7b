// Finds each node's centre, radius, box, mass and deepest time level, and each particle's offset from its
// leaf's centre. Both visits return a `Fitted`.
#pragma once

#include "primitives/core/operators.hpp"
#include "sim/courier/columns.hpp"
#include "sim/particles/particle_arrays.hpp"
#include "sim/tree/coasting.hpp"

namespace starling::sim::detail {

/// The node without its children, and a team member's share of its bodies or children.
template <class Parts>
struct Fitted {
  Node node;
  Parts parts;
};

struct GeometryVisitor {
  TreeArrays tree;
  ParticleArrays particles;

  [[nodiscard]] Columns results() const {
    const Coasting& coasting = tree.coasting;
    return Columns(tree.node, tree.box, tree.mass, tree.level, tree.has_gas, coasting.motion,
                   coasting.fitting);
  }

  template <class Team>
  STARLING_INLINE auto visit_leaf(const Team& team, Index index, Range range) const {
    const Vector3d anchor = particles.position[range.first];
    auto own = team.template load<leaf_size>(range, [&](Index i) STARLING_INLINE_LAMBDA {
      return Particle{particles.position[i], particles.mass[i], particles.level[i], particles.type[i]};
    });
    if (const Clock* const clock = tree.lagging_clock(); clock != nullptr) {
      own.for_each([&](Index turn, bool /*is_new*/) STARLING_INLINE_LAMBDA {
        own.of_turn[turn].position = position_now(particles, clock, own.item(turn));
      });
    }
    Centroid centroid;
    Extent extent;
    own.for_each([&](Index turn, bool is_new) STARLING_INLINE_LAMBDA {
      centroid.add(vector_cast<float>(own[turn].position - anchor), own[turn].mass, is_new);
      extent.level = maximum(extent.level, own[turn].level);
      extent.has_gas = extent.has_gas || own[turn].type == ParticleType::gas;
    });
    centroid = team.combine(centroid, primitives::Sum{});
    Node node{};
    node.set_centre(anchor + centroid.offset(range.count));

    const Vector3d centre = node.centre();
    const auto bodies = own.mapped([&](Index turn) STARLING_INLINE_LAMBDA {
      return Body{vector_cast<float>(own[turn].position - centre), own[turn].mass};
    });
    if (tree.may_coast()) {
      const auto velocity_of = [&](Index i) STARLING_INLINE_LAMBDA {
        return vector_cast<float>(particles.velocity[i]);
      };
      const auto parts = bodies.mapped([&](Index turn) STARLING_INLINE_LAMBDA {
        return Part{bodies[turn].mass, {velocity_of(own.item(turn)), 0}, 0};
      });
      store_motion(team, index, parts, centroid.mass, velocity_of(range.first));
    }
    bodies.for_each([&](Index turn, bool is_new) STARLING_INLINE_LAMBDA {
      const Body body = bodies[turn];
      if (is_new) tree.body[bodies.item(turn)] = body;
      extent = extent + Extent{Box<float>::around(body.offset), dot(body.offset, body.offset)};
    });
    return Fitted<decltype(bodies)>{finish(team, index, node, extent, centroid.mass), bodies};
  }

  template <class Team>
  STARLING_INLINE auto visit_parent(const Team& team, Index index, Range range) const {
    const bool may_lag = tree.is_sparse();
    const bool may_coast = tree.may_coast();
    const Node anchor = tree.node[range.first];
    const NodeMotion anchor_motion = may_coast ? tree.coasting.motion[range.first] : NodeMotion{};
    const auto own = team.template load<most_children>(range, [&](Index child) STARLING_INLINE_LAMBDA {
      return Child{{tree.box[child], 0, tree.level[child], tree.has_gas != nullptr && tree.has_gas[child]},
                   tree.mass[child],
                   may_coast ? tree.coasting.motion[child] : NodeMotion{},
                   tree.present(child, may_lag)};
    });
    Centroid centroid;
    own.for_each([&](Index turn, bool is_new) STARLING_INLINE_LAMBDA {
      centroid.add(own[turn].node.seen_from(anchor), own[turn].mass, is_new);
    });
    centroid = team.combine(centroid, primitives::Sum{});
    Node node{};
    node.set_centre(anchor.centre() + centroid.offset(range.count));

    Extent extent;
    own.for_each([&](Index turn, bool /*is_new*/) STARLING_INLINE_LAMBDA {
      const PresentNode& child = own[turn].node;
      const Vector3f offset = child.seen_from(node);
      Extent part = own[turn].extent;
      part.box = part.box.moved(offset).grown(child.blur);
      const Vector3f corner = maximum(-part.box.low, part.box.high);
      const float reach = quick_sqrt(dot(offset, offset)) + child.radius + child.blur;
      part.radius_squared = minimum(dot(corner, corner), reach * reach);
      extent = extent + part;
    });
    if (may_coast) {
      const auto parts = own.mapped([&](Index turn) STARLING_INLINE_LAMBDA {
        return Part{own[turn].mass, own[turn].motion, own[turn].node.blurred_moment};
      });
      store_motion(team, index, parts, centroid.mass, anchor_motion.velocity);
    }
    const auto children =
        own.mapped([&](Index turn) STARLING_INLINE_LAMBDA -> Node { return own[turn].node; });
    return Fitted<decltype(children)>{finish(team, index, node, extent, centroid.mass), children};
  }

 private:
  struct Particle {
    Vector3d position;
    float mass;
    Level level;
    ParticleType type;
  };

  /// A particle or a child.
  struct Part {
    float mass;
    NodeMotion motion;
    float blurred_moment;
  };

  /// `anchor` is the velocity of any part.
  template <class Team, class Parts>
  STARLING_INLINE void store_motion(const Team& team, Index index, const Parts& parts, float mass,
                                    const Vector3f& anchor) const {
    const float per_mass = mass > 0 ? quotient(1.0F, mass) : 0;
    Vector3f mean{};
    float moment = 0;
    parts.for_each([&](Index turn, bool is_new) STARLING_INLINE_LAMBDA {
      const float share = is_new ? parts[turn].mass * per_mass : 0;
      mean += share * (parts[turn].motion.velocity - anchor);
      moment += share * parts[turn].blurred_moment;
    });
    mean = anchor + team.combine(mean, primitives::Sum{});
    moment = team.combine(moment, primitives::Sum{});
    float spread = 0;
    parts.for_each([&](Index turn, bool /*is_new*/) STARLING_INLINE_LAMBDA {
      const Vector3f relative = parts[turn].motion.velocity - mean;
      spread = maximum(spread, quick_sqrt(dot(relative, relative)) + parts[turn].motion.spread);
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
      return vector_cast<double>(quotient(1.0F, mass > 0 ? mass : static_cast<float>(count)) *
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

  struct Child {
    Extent extent;
    float mass;
    NodeMotion motion;
    PresentNode node;
  };

  /// Leaves the stored node's children alone: other threads are reading them.
  template <class Team>
  STARLING_INLINE Node finish(const Team& team, Index index, Node node, Extent extent, float mass) const {
    constexpr float smallest_radius = 1e-15F;  // expansions are scaled by its inverse
    extent = team.combine(extent, primitives::Sum{});
    node.radius = maximum(quick_sqrt(extent.radius_squared), smallest_radius);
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
