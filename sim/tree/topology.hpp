// The shape of the tree, as a pure function of the sorted keys.
//
// Leaves: a cell is too full if it holds two particles that are `leaf_size` apart in the order. So a
// particle's leaf lies one bit deeper than the deepest cell shared by any such pair around it.
//
// Parents: the seam between two neighbouring leaves belongs to the smallest octree cell that holds both, and
// a cell with k children owns k - 1 seams. Sorted by level, each cell's seams are a run, so one reduce-by-key
// finds the parents of all levels at once. Seam j lies before leaf j; seam 0 belongs to a parent above the
// root. For example, with six leaves a to f, where b and c share one octant of the root and d to f another:
//
//   leaves     a   b   c   d   e   f
//   seam     0   1   2   3   4   5
//   owner        root X  root Y   Y       sorted by level: 0 | 1 3 | 2 | 4 5
//
// The three runs after seam 0 are the root with children a, X and Y; X with b and c; and Y with d, e and f.
#pragma once

#include "primitives/core/atomic.hpp"
#include "sim/particles/particle_arrays.hpp"
#include "sim/tree/keys.hpp"
#include "sim/tree/tree_arrays.hpp"

namespace starling::sim::detail {

using Depth = std::uint8_t;
inline constexpr unsigned seam_level_bits = 6;
static_assert(most_levels < 1U << seam_level_bits);

/// Of consecutive particles, so that they are one load.
struct alignas(8) DepthRun {
  static constexpr Index size = 8;
  Depth of[size];
};

struct Topology {
  TreeArrays tree;
  const Population* particles;
  Paths paths;
  Index* lacks_fine_keys;

  DepthRun* split_depth;  ///< Per particle: the depth at which it parts from the one `leaf_size` later.
  DepthRun* leaf_depth;   ///< Per particle.
  Index* leaf_first;

  Depth* seam_level;    ///< One more than the level of the seam's owner.
  Depth* sorted_level;  ///< The seams by level, then by position.
  Index* sorted_seam;
  Index* parent_first;  ///< Each parent's first entry in `sorted_seam`.
  Index* node_after;    ///< Per seam: the child of its owner that starts there.

  STARLING_INLINE void find_split_depth(Index particle) const {
    const bool has_partner = particle + leaf_size < particles->owned;
    const unsigned depth = has_partner ? paths.shared_depth(particle, particle + leaf_size) + 1 : 0;
    split_depth[particle / DepthRun::size].of[particle % DepthRun::size] = depth;
    if (depth > key_bits && paths.fine_keys == nullptr) simt::store_relaxed(lacks_fine_keys, 1);
  }

  /// The particles of a run share most of their windows.
  STARLING_INLINE void find_leaf_depths(Index run) const {
    constexpr Index runs_back = leaf_size / DepthRun::size;
    const auto earlier = [&](Index back) STARLING_INLINE_LAMBDA {
      return back <= run ? split_depth[run - back] : DepthRun{};
    };
    Depth depth = 0;
    STARLING_UNROLL
    for (Index back = 1; back < runs_back; ++back) {
      const DepthRun between = earlier(back);
      STARLING_UNROLL
      for (const Depth split : between.of) depth = maximum(depth, split);
    }
    DepthRun result = earlier(runs_back);
    STARLING_UNROLL
    for (Index i = DepthRun::size - 1; i > 0; --i) result.of[i - 1] = maximum(result.of[i - 1], result.of[i]);
    const DepthRun own = earlier(0);
    STARLING_UNROLL
    for (Index i = 0; i < DepthRun::size; ++i) {
      depth = maximum(depth, own.of[i]);
      result.of[i] = maximum(result.of[i], depth);
    }
    leaf_depth[run] = result;
  }

  [[nodiscard]] STARLING_INLINE Cell leaf_of(Index particle) const {
    return paths.cell(particle, leaf_depth[particle / DepthRun::size].of[particle % DepthRun::size]);
  }

  STARLING_INLINE void find_level(Index seam) const {
    seam_level[seam] = seam == 0 ? 0 : paths.shared_depth(leaf_first[seam - 1], leaf_first[seam]) / 3 + 1;
  }

  struct Owner {
    Cell cell;
    Depth level;
    bool operator==(const Owner&) const = default;
  };

  [[nodiscard]] STARLING_INLINE Owner owner_of(Index rank) const {
    const Depth level = sorted_level[rank];
    return {paths.cell(leaf_first[sorted_seam[rank]], level == 0 ? 0 : 3 * (level - 1U)), level};
  }

  /// Each parent before this one has one more child than seams, except the one above the root.
  STARLING_INLINE void number_children(Index parent) const {
    const Range seams = seams_of(parent);
    for (Index rank = seams.first; rank < seams.end(); ++rank) node_after[sorted_seam[rank]] = rank + parent;
  }

  STARLING_INLINE void place_leaf(Index leaf) const {
    tree.leaf_node[leaf] = place(leaf, leaf + 1, Children{});
  }

  STARLING_INLINE void place_parent(Index parent) const {
    if (parent == 0) {
      tree.parent[0] = no_node;
      return;
    }
    const Range seams = seams_of(parent);
    const Range children{seams.first + parent - 1, seams.count + 1};
    const unsigned depth = 3 * (sorted_level[seams.first] - 1U);
    const Index first_leaf = last_leaf_within(sorted_seam[seams.first] - 1, -1, depth);
    const Index last_leaf = last_leaf_within(sorted_seam[seams.end() - 1], +1, depth);
    const Index node = place(first_leaf, last_leaf + 1, Children::of(children));
    for (Index child = children.first; child < children.end(); ++child) tree.parent[child] = node;
  }

 private:
  /// Zero at either end of the leaves.
  [[nodiscard]] STARLING_INLINE Depth level_of(Index seam) const {
    return seam < tree.counts->leaves ? seam_level[seam] : 0;
  }

  [[nodiscard]] STARLING_INLINE Range seams_of(Index parent) const {
    const Index end = parent + 1 < tree.counts->parents ? parent_first[parent + 1] : tree.counts->leaves;
    return {parent_first[parent], end - parent_first[parent]};
  }

  /// Writes the node that lies between two seams. The deeper of them belongs to its parent.
  [[nodiscard]] STARLING_INLINE Index place(Index left, Index right, Children children) const {
    const Index node = level_of(left) >= level_of(right) ? node_after[left] : node_after[right] - 1;
    const Index end = right < tree.counts->leaves ? leaf_first[right] : particles->owned;
    tree.particles[node] = {leaf_first[left], end - leaf_first[left]};
    tree.node[node].children = children;
    return node;
  }

  /// The farthest leaf in one direction that shares `depth` bits with `start`. Strides double, then halve.
  [[nodiscard]] STARLING_INLINE Index last_leaf_within(Index start, int direction, unsigned depth) const {
    if (3U * level_of(direction < 0 ? start : start + 1) <= depth) return start;
    const Index room = direction < 0 ? start : tree.counts->leaves - 1 - start;
    const auto leaf_at = [&](Index distance) { return direction < 0 ? start - distance : start + distance; };
    const auto is_within = [&](Index distance) {
      return distance <= room &&
             paths.shared_depth(leaf_first[start], leaf_first[leaf_at(distance)]) >= depth;
    };
    Index distance = 0;
    Index stride = 1;
    for (; is_within(distance + stride); stride *= 2) distance += stride;
    for (stride /= 2; stride > 0; stride /= 2) {
      if (is_within(distance + stride)) distance += stride;
    }
    return leaf_at(distance);
  }
};

// The keys of the two reductions.

struct LeafOfParticle {
  Topology topology;
  STARLING_INLINE Cell operator[](Index particle) const { return topology.leaf_of(particle); }
};

struct OwnerOfSeam {
  Topology topology;
  STARLING_INLINE Topology::Owner operator[](Index rank) const { return topology.owner_of(rank); }
};

}  // namespace starling::sim::detail
