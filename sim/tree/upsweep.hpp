// The upsweep: visits every live node after its children, in one launch. Work starts at the leaves, and
// whoever finishes a parent's last child goes on to the parent (as in Karras 2012, High Performance
// Graphics).
//
// A node is visited by a team: one thread on the CPU, eight lanes on the GPU. A visitor has
// visit_leaf(team, node, particles) and visit_parent(team, node, children), and a team offers
//
//   for_each<most>(range, visit)   shares out visit(item, is_new); spare turns repeat the last item
//   combine(value, operator)       over the team, in a fixed order; all members get the result
//   leads()                        true for the one member that may store the node's results
#pragma once

#include "primitives/core/atomic.hpp"
#include "sim/tree/warp_walk.hpp"

namespace starling::sim::detail {

struct LoneThread {
  template <Index most, class Visit>
  STARLING_INLINE static void for_each(Range range, const Visit& visit) {
    for (Index item = range.first; item < range.end(); ++item) visit(item, true);
  }

  template <class T, class Operator>
  STARLING_INLINE static T combine(const T& value, Operator /*combine*/) {
    return value;
  }

  STARLING_INLINE static bool leads() { return true; }
};

template <class Context>
struct LaneTeam {
  static constexpr unsigned size = most_children;
  const Context& context;
  bool is_needed;  ///< A spare team repeats another's node, since the whole warp must shuffle.

  template <Index most, class Visit>
  STARLING_DEVICE void for_each(Range range, const Visit& visit) const {
    STARLING_UNROLL
    for (Index first = 0; first < most; first += size) {
      const Index place = first + context.lane() % size;
      visit(range.first + minimum(place, range.count - 1), place < range.count);
    }
  }

  template <class T, class Operator>
  [[nodiscard]] STARLING_DEVICE T combine(T value, Operator operation) const {
    STARLING_UNROLL
    for (unsigned distance = 1; distance < size; distance *= 2) {
      value = operation(value, simt::shuffle(context, value, context.lane() ^ distance));
    }
    return value;
  }

  [[nodiscard]] STARLING_DEVICE bool leads() const { return is_needed && context.lane() % size == 0; }
};

/// Counts one finished child of `parent`, and returns whether it was the last. The last resets the counter.
STARLING_INLINE bool completes(const TreeArrays& tree, Index parent, Index children) {
  if (simt::arrive(&tree.arrivals[parent]) + 1 < children) return false;
  tree.arrivals[parent] = 0;
  return true;
}

/// A warp visits leaves until it has a ready parent for each of its teams, or no leaves are left.
template <class Visitor>
struct UpsweepKernel {
  static constexpr unsigned warps = 4;
  static constexpr unsigned threads = warps * warp_size;
  static constexpr unsigned blocks_per_multiprocessor = 5;
  static constexpr Index teams = warp_size / most_children;

  struct Shared {
    Index ready[warps][2 * teams];
  };

  TreeArrays tree;
  Visitor visitor;

  template <class Context>
  STARLING_DEVICE void operator()(const Context& context, Shared& shared) const {
    const Subset live = tree.live_leaves();
    const Index leaves = live.count.value();
    const Index number = context.lane() / most_children;
    WarpStack ready{shared.ready[context.warp()]};
    for (Index next = (context.block() * warps + context.warp()) * teams; next < leaves || ready.size > 0;) {
      const bool takes_parents = next >= leaves || ready.size >= teams;
      const Index taken = minimum(takes_parents ? ready.size : leaves - next, teams);
      const Index own = minimum(number, taken - 1);
      const Index node =
          takes_parents ? simt::shuffle(context, ready.pop(context, teams), own) : live[next + own];
      const Index parent = tree.parent[node];
      const Index siblings = parent != no_node ? tree.live_children(parent) : 0;
      const LaneTeam<Context> team{context, number < taken};
      if (takes_parents) {
        visitor.visit_parent(team, node, tree.node[node].children.range());
      } else {
        visitor.visit_leaf(team, node, tree.particles[node]);
        next += context.blocks() * warps * teams;
      }
      ready.push_if(context, team.leads() && parent != no_node && completes(tree, parent, siblings), parent);
    }
  }
};

template <class Visitor, class Executor>
void upsweep(const TreeArrays& tree, const Visitor& visitor, Executor& executor) {
  if constexpr (Executor::cooperative) {
    using Kernel = UpsweepKernel<Visitor>;
    executor.launch(Kernel{tree, visitor},
                    simt::divide_up(tree.leaf_capacity, Kernel::warps * Kernel::teams));
  } else {
    const Subset live = tree.live_leaves();
    executor.for_each(live.count, [&](Index leaf) {
      Index node = live[leaf];
      visitor.visit_leaf(LoneThread{}, node, tree.particles[node]);
      while ((node = tree.parent[node]) != no_node) {
        if (!completes(tree, node, tree.live_children(node))) return;
        visitor.visit_parent(LoneThread{}, node, tree.node[node].children.range());
      }
    });
  }
}

}  // namespace starling::sim::detail
