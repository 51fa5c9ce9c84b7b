// Visits every node after its children, in one launch: a thread starts at each leaf, and the last one to
// reach a parent carries on. A visitor reads all the children in order, so its result does not depend on who
// that is.
#pragma once

#include "primitives/core/atomic.hpp"
#include "sim/tree/tree_arrays.hpp"

namespace starling::sim::detail {

template <class Visitor>
struct Climber {
  TreeArrays tree;
  Visitor visitor;

  STARLING_DEVICE void operator()(Index leaf) const {
    Index node = tree.leaf_node[leaf];
    visitor.visit_leaf(node, tree.particles[node]);
    while (node != 0) {
      node = tree.parent[node];
      const Range children = tree.node[node].children.range();
      if (simt::arrive(&tree.arrivals[node]) + 1 < children.count) return;
      tree.arrivals[node] = 0;
      visitor.visit_parent(node, children);
    }
  }
};

template <class Visitor, class Executor>
void climb(const TreeArrays& tree, const Visitor& visitor, Executor& executor) {
  executor.for_each(tree.leaves(), Climber<Visitor>{tree, visitor});
}

}  // namespace starling::sim::detail
