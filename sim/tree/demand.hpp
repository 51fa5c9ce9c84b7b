// How a search tells which parts of other ranks' trees it will enter. Beside its call, it has three members:
//
//   Demand demand_of(node)             of one of the rank's own nodes that has active particles
//   may_enter(Demand, Gaps, source)    whether any target within that demand and no nearer may open the
//                                      source, or read the particles of a leaf
//   Cargo cargo(is_sparse)             the arrays that it reads of sources
//
// A rule that asks for too little costs time and changes no result: the search notices, and the ranks run the
// stage again with a wider margin.
#pragma once

#include "sim/courier/columns.hpp"
#include "sim/tree/tree_arrays.hpp"

namespace starling::sim::detail {

/// For several targets, each member is the largest of theirs.
struct Demand {
  float leaf_radius = 0;  ///< Zero if there is no target.
  float reach = 0;
  float strictness[2] = {};  ///< The search's own measures.

  /// For a search that starts from leaves.
  STARLING_INLINE static Demand of_leaf(const TreeArrays& tree, Index node, float reach) {
    return tree.node[node].is_leaf() ? Demand{tree.node[node].radius, reach} : Demand{};
  }
};

/// At most the distances from any target.
struct Gaps {
  float to_centre;
  float to_box;
};

struct Cargo {
  Columns of_nodes;  ///< `node` and `particles` always come.
  Columns of_particles;
  /// If they come, and are those of the present, the receiver finds the bodies from them.
  const Vector3d* position = nullptr;
  const float* mass = nullptr;

  /// With what `present` reads.
  static Cargo of(const TreeArrays& tree, bool is_sparse) {
    return {is_sparse ? Columns(tree.coasting.motion, tree.coasting.fitting) : Columns(), Columns()};
  }
};

}  // namespace starling::sim::detail
