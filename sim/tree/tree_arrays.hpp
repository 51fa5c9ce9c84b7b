// The octree as kernels see it. What always holds:
//
// - A node holds a stretch of the sorted particles. Node 0 is the root.
// - An inner node is an octree cell with 2 to 8 children; a cell with one child is left out. Siblings are
//   consecutive, and nodes are ordered by the level of their parent, so a parent precedes its children.
// - A leaf holds 1 to 32 particles. It is the largest octant, pair of octants or half of its parent that
//   fits, which fills two thirds of a warp where whole octants would fill one third.
// - Particles may have left their cells since the last rebuild. The geometry is that of the present,
//   but in a sparse substep a node that may not be live must be read through `present`.
// - A node's centre is its centre of mass, and all else is in single precision relative to it.
#pragma once

#include <cstdint>
#include <cstring>

#include "primitives/core/atomic.hpp"
#include "primitives/core/count.hpp"
#include "sim/execution/gate.hpp"
#include "sim/execution/subset.hpp"
#include "sim/math/box.hpp"
#include "sim/ranks/stretch.hpp"
#include "sim/time/clock.hpp"

namespace starling::sim::detail {

inline constexpr Index leaf_size = 32;
inline constexpr Index most_children = 8;
inline constexpr Index no_node = ~Index{0};

struct alignas(8) Range {
  Index first;
  Index count;

  [[nodiscard]] STARLING_INLINE Index end() const { return first + count; }
};

/// The children of a node in one word.
struct Children {
  static constexpr Index most_nodes = Index{1} << 29U;
  Index packed;  ///< Zero for a leaf: the root is nobody's child.

  STARLING_INLINE static Children of(Range nodes) { return {nodes.first << 3U | (nodes.count - 1)}; }
  [[nodiscard]] STARLING_INLINE Range range() const { return {packed >> 3U, (packed & 7U) + 1}; }
};

/// The part that a float can hold. Casting there and back would do, but GCC 12 optimises that away.
STARLING_INLINE Vector3d leading_bits(const Vector3d& value) {
  constexpr unsigned dropped = 53 - 24;
  const auto cut = [](double x) STARLING_INLINE_LAMBDA {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &x, sizeof(x));
    bits = bits >> dropped << dropped;
    std::memcpy(&x, &bits, sizeof(x));
    return x;
  };
  return {cut(value.x), cut(value.y), cut(value.z)};
}

/// The centre is the sum of two floats. Differences are then good to 46 bits with no double precision, which
/// consumer cards run 64 times slower.
struct alignas(16) Node {
  Vector3f centre_high;
  float radius;  ///< Of a sphere about the centre that holds all the particles. Never zero.
  Vector3f centre_low;
  Children children;

  [[nodiscard]] STARLING_INLINE bool is_leaf() const { return children.packed == 0; }

  [[nodiscard]] STARLING_INLINE Vector3d centre() const {
    return vector_cast<double>(centre_high) + vector_cast<double>(centre_low);
  }

  STARLING_INLINE void set_centre(const Vector3d& centre) {
    const Vector3d high = leading_bits(centre);
    centre_high = vector_cast<float>(high);
    centre_low = vector_cast<float>(leading_bits(centre - high));
  }

  /// This centre as seen from the other's.
  [[nodiscard]] STARLING_INLINE Vector3f seen_from(const Node& other) const {
    return (centre_high - other.centre_high) + (centre_low - other.centre_low);
  }
};

/// A particle, relative to the centre of its leaf.
struct alignas(16) Body {
  Vector3f offset;
  float mass;
};

struct alignas(16) NodeMotion {
  Vector3f velocity;  ///< Of the centre.
  float spread;       ///< At least any particle's speed relative to that.
};

/// When a node was last fitted to its children or particles.
struct alignas(16) Fitting {
  double coasted;        ///< As in `Gate`.
  float blurred_moment;  ///< What its children had missed by then.
};

/// A node as it is now, and what it has missed while it coasted.
struct PresentNode : Node {
  float blur;            ///< At least how far any particle has moved, relative to the centre.
  float blurred_moment;  ///< About how much its second moments have changed, for unit mass.
};

/// Null in a run that has no sparse substeps.
struct Coasting {
  const Gate* gate;
  const Clock* clock;
  NodeMotion* motion;
  Fitting* fitting;
  std::uint8_t* live_children;  ///< Of the live nodes.
  /// Not zero in a node whose gas may have to wake in the next substep. Null in a run with no gas.
  std::uint32_t* is_stirred;
  Index* live_leaves;  ///< In any order.
};

struct TreeCounts {
  Index leaves;
  Index parents;
  Index nodes;
  Index live_leaves;  ///< In a sparse substep.
};

/// What a rank knows of the rest of the tree; see sim/domains. A node that it shares with other ranks has
/// only its own particles. One of another rank has their true number, but they do not begin among its own.
struct Elsewhere {
  static constexpr Index opened = Index{1} << 31U;  ///< As the first particle of an inner node.
  static constexpr Index pruned = opened + 1;       ///< The same, if its children or particles have not come.

  std::uint32_t* has_missed = nullptr;  ///< Null for a single rank.
  Stretch* stretch = nullptr;           ///< Of each node that is not imported.
  Stretch own{0, opened};
  Index leaves = 0;
  Index active_leaves = 0;
};

struct TreeArrays {
  TreeCounts* counts;
  Index leaf_capacity;
  Index node_capacity;

  Index* leaf_node;  ///< The leaves in particle order.
  Body* body;

  Node* node;
  Range* particles;
  Index* parent;
  Box<float>* box;
  float* mass;
  Level* level;     ///< The deepest time level inside.
  bool* has_gas;    ///< Null in a run with none.
  Index* arrivals;  ///< Zero between upsweeps.

  Coasting coasting;
  Elsewhere elsewhere;

  /// Whether it has any of this rank's particles.
  [[nodiscard]] STARLING_INLINE bool is_here(Index index) const {
    return elsewhere.has_missed == nullptr ||
           (particles[index].first < elsewhere.own.size() && particles[index].count > 0);
  }

  /// For a node that is not imported.
  [[nodiscard]] STARLING_INLINE Stretch stretch_of(Index index) const {
    return elsewhere.stretch != nullptr ? elsewhere.stretch[index]
                                        : Stretch{particles[index].first, particles[index].end()};
  }

  /// On all the ranks.
  [[nodiscard]] STARLING_INLINE std::uint64_t count_in(Index index) const {
    return elsewhere.stretch != nullptr && index < counts->nodes ? elsewhere.stretch[index].size()
                                                                 : particles[index].count;
  }

  /// A walk asks this before it opens a node or reads a leaf's particles. If so, its stage will be run again.
  [[nodiscard]] STARLING_INLINE bool is_missing_inside(Index index) const {
    if (elsewhere.has_missed == nullptr || particles[index].first != Elsewhere::pruned) return false;
    simt::store_relaxed(elsewhere.has_missed, 1);
    return true;
  }

  [[nodiscard]] STARLING_INLINE bool is_sparse() const {
    return coasting.gate != nullptr && coasting.gate->is_sparse;
  }

  /// Whether few particles are active, so that this substep or the next may be sparse.
  [[nodiscard]] STARLING_INLINE bool may_coast() const {
    return coasting.gate != nullptr && coasting.gate->may_coast;
  }

  /// The drift factor since the node was fitted, in a sparse substep.
  [[nodiscard]] STARLING_INLINE float age_of(Index index) const {
    return static_cast<float>(coasting.gate->coasted - coasting.fitting[index].coasted);
  }

  /// The leaf itself if its particles lag, and otherwise `no_node`.
  [[nodiscard]] STARLING_INLINE Index if_lagging(Index leaf, bool may_lag) const {
    return may_lag && age_of(leaf) > 0 ? leaf : no_node;
  }

  /// `may_lag` is `is_sparse()`, which a loop finds only once.
  [[nodiscard]] STARLING_INLINE PresentNode present(Index index, bool may_lag) const {
    PresentNode now{node[index], 0, 0};
    if (!may_lag) return now;
    const NodeMotion motion = coasting.motion[index];
    const float age = age_of(index);
    now.centre_low += age * motion.velocity;
    now.blur = age * motion.spread;
    // An even shear that moves the rim by d changes the moments by about (radius + d) d. Unlike the errors of
    // truncation those of neighbouring nodes add up, so they count twice.
    now.blurred_moment = coasting.fitting[index].blurred_moment + 2 * (now.radius + now.blur) * now.blur;
    return now;
  }

  /// Null unless positions lag.
  [[nodiscard]] STARLING_INLINE const Clock* lagging_clock() const {
    return is_sparse() ? coasting.clock : nullptr;
  }

  /// Those from which an upsweep starts.
  [[nodiscard]] STARLING_INLINE Subset live_leaves() const {
    return is_sparse() ? Subset{coasting.live_leaves, {&counts->live_leaves, leaf_capacity}}
                       : Subset{leaf_node, leaves()};
  }
  [[nodiscard]] STARLING_INLINE Index live_children(Index index) const {
    return is_sparse() ? coasting.live_children[index] : node[index].children.range().count;
  }

  [[nodiscard]] STARLING_INLINE simt::Count<Index> leaves() const { return {&counts->leaves, leaf_capacity}; }
  [[nodiscard]] STARLING_INLINE simt::Count<Index> nodes() const { return {&counts->nodes, node_capacity}; }
};

}  // namespace starling::sim::detail
