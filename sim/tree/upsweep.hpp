// The upsweep: visits every live node after its children, in one launch. Work starts at the leaves, and
// whoever finishes a parent's last child goes on to the parent (as in Karras 2012, High Performance
// Graphics).
//
// A node is visited by a team: one thread on the CPU, eight lanes on the GPU. A visitor has
// visit_leaf(team, node, particles) and visit_parent(team, node, children). A team offers
//
//   load<most>(range, load)    shares out the items, and returns this member's `Share` of load(item)
//   combine(value, operator)   over the team, in a fixed order; all members get the result
//   leads()                    true for the one member that may store the node's results
//
// Each level waits for the one below, and so for every load that waits for another. A visitor therefore loads
// all that it needs before it stores anything.
#pragma once

#include "primitives/core/atomic.hpp"
#include "sim/tree/warp_walk.hpp"

namespace starling::sim::detail {

/// What one member of a team of `members` has of a range's items, in turns. On the GPU all take every turn,
/// and spare ones repeat the last item.
template <class T, Index most, Index members>
struct Share {
  Range range;
  Index member;
  T of_turn[most / members];

  /// Calls visit(turn, is_new).
  template <class Visit>
  STARLING_INLINE void for_each(const Visit& visit) const {
    STARLING_UNROLL
    for (Index turn = 0; turn < (members == 1 ? range.count : most / members); ++turn)
      visit(turn, turn * members + member < range.count);
  }

  [[nodiscard]] STARLING_INLINE Index item(Index turn) const {
    return range.first + minimum(turn * members + member, range.count - 1);
  }

  STARLING_INLINE const T& operator[](Index turn) const { return of_turn[turn]; }

  /// The share of make(turn).
  template <class Make>
  [[nodiscard]] STARLING_INLINE auto mapped(const Make& make) const {
    Share<decltype(make(0)), most, members> result;
    result.range = range;
    result.member = member;
    for_each([&](Index turn, bool /*is_new*/) STARLING_INLINE_LAMBDA { result.of_turn[turn] = make(turn); });
    return result;
  }

  template <class Load>
  STARLING_INLINE static auto loaded(Range range, Index member, const Load& load) {
    const Share empty{range, member, {}};
    return empty.mapped([&](Index turn) STARLING_INLINE_LAMBDA { return load(empty.item(turn)); });
  }
};

struct LoneThread {
  template <Index most, class Load>
  STARLING_INLINE static auto load(Range range, const Load& load) {
    return Share<bool, most, 1>::loaded(range, 0, load);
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

  template <Index most, class Load>
  STARLING_DEVICE auto load(Range range, const Load& load) const {
    return Share<bool, most, size>::loaded(range, context.lane() % size, load);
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

/// The sum of load(item) over a range, for a sum that a repeated item does not change.
template <Index most, class Team, class Load>
STARLING_INLINE auto bounds_over(const Team& team, Range range, const Load& load) {
  const auto parts = team.template load<most>(range, load);
  auto sum = parts[0];
  parts.for_each([&](Index turn, bool /*is_new*/) STARLING_INLINE_LAMBDA {
    if (turn > 0) sum = sum + parts[turn];
  });
  return team.combine(sum, primitives::Sum{});
}

/// Counts one finished child of `parent`, and returns whether it was the last. The last resets the counter.
STARLING_INLINE bool completes(const TreeArrays& tree, Index parent, Index children) {
  if (simt::arrive(&tree.arrivals[parent]) + 1 < children) return false;
  tree.arrivals[parent] = 0;
  return true;
}

/// Whether the nodes from which an upsweep starts are done already.
enum class Starts : bool { are_leaves, are_visited };

/// A warp takes a batch of nodes, one to a lane, and its teams visit them in turn. So one fence and one round
/// of counting serve them all. It takes leaves until it has a batch of ready parents, or none are left.
template <class Visitor>
struct UpsweepKernel {
  static constexpr unsigned warps = 4;
  static constexpr unsigned threads = warps * warp_size;
  static constexpr unsigned blocks_per_multiprocessor = 4;
  static constexpr Index teams = warp_size / most_children;

  struct Shared {
    Index ready[warps][2 * warp_size];
  };

  TreeArrays tree;
  Visitor visitor;
  Starts starts;

  template <class Context>
  STARLING_DEVICE void operator()(const Context& context, Shared& shared) const {
    const Subset live = tree.live_leaves();
    const Index leaves = live.count.value();
    const Index all_warps = context.blocks() * warps;
    // Each warp should get several, so that they finish together.
    const Index batch = teams * minimum(leaves / (4 * teams * all_warps) + 1, warp_size / teams);
    WarpStack ready{shared.ready[context.warp()]};
    for (Index next = (context.block() * warps + context.warp()) * batch; next < leaves || ready.size > 0;) {
      const bool takes_parents = next >= leaves || ready.size >= batch;
      const Index taken = minimum(takes_parents ? ready.size : leaves - next, batch);
      const Index own = minimum(context.lane(), taken - 1);
      const Index node =
          takes_parents ? simt::shuffle(context, ready.pop(context, batch), own) : live[next + own];
      if (!takes_parents) next += all_warps * batch;
      const Range parts = takes_parents ? tree.node[node].children.range() : tree.particles[node];
      const Index parent = tree.parent[node];
      const Index siblings = tree.live_children(parent != no_node ? parent : 0);
      for (Index first = 0; first < taken; first += teams) {
        const Index from_lane = first + context.lane() / most_children;
        const LaneTeam<Context> team{context, from_lane < taken};
        const Index index = simt::shuffle(context, node, from_lane);
        const Range range = simt::shuffle(context, parts, from_lane);
        if (takes_parents) {
          visitor.visit_parent(team, index, range);
        } else if (starts == Starts::are_leaves) {
          visitor.visit_leaf(team, index, range);
        }
        context.sync_warp();  // orders the teams' stores before the count
      }
      ready.push_if(context, context.lane() < taken && parent != no_node && completes(tree, parent, siblings),
                    parent);
    }
  }
};

template <class Visitor, class Executor>
void upsweep(const TreeArrays& tree, const Visitor& visitor, Executor& executor,
             Starts starts = Starts::are_leaves) {
  if constexpr (Executor::cooperative) {
    using Kernel = UpsweepKernel<Visitor>;
    executor.launch(Kernel{tree, visitor, starts},
                    simt::divide_up(tree.leaf_capacity, Kernel::warps * Kernel::teams));
  } else {
    const Subset live = tree.live_leaves();
    executor.for_each(live.count, [&](Index leaf) {
      Index node = live[leaf];
      if (starts == Starts::are_leaves) visitor.visit_leaf(LoneThread{}, node, tree.particles[node]);
      while ((node = tree.parent[node]) != no_node) {
        if (!completes(tree, node, tree.live_children(node))) return;
        visitor.visit_parent(LoneThread{}, node, tree.node[node].children.range());
      }
    });
  }
}

}  // namespace starling::sim::detail
