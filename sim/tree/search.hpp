// Searches of the tree that are written once, for a team: one thread on the CPU, and a warp on the GPU. All
// members of a team make the same calls. It offers
//
//   share(range, visit)           shares out visit(item), for up to 32 items
//   combine(value, operator)      over the team, in a fixed order; all members get the result
//   leads()                       true for one member
//   walk(tree, enters, at_leaf)   from the root. One member asks enters(node), and all call at_leaf(node) for
//                                 each leaf that is entered, until that returns false
#pragma once

#include "sim/execution/subset.hpp"
#include "sim/particles/periodic_box.hpp"
#include "sim/tree/upsweep.hpp"

namespace starling::sim::detail {

struct LoneSearcher : LoneThread {
  template <class Visit>
  STARLING_INLINE static void share(Range range, const Visit& visit) {
    for (Index item = range.first; item < range.end(); ++item) visit(item);
  }

  template <class Nodes, class Enters, class AtLeaf>
  STARLING_INLINE static void walk(const Nodes& tree, const Enters& enters, const AtLeaf& at_leaf) {
    for (Index node = 0;;) {
      if (enters(node) && !tree.is_missing_inside(node)) {
        if (!tree.node[node].is_leaf()) {
          node = tree.node[node].children.range().first;
          continue;
        }
        if (!at_leaf(node)) return;
      }
      while (node != 0 && node + 1 == tree.node[tree.parent[node]].children.range().end())
        node = tree.parent[node];
      if (node++ == 0) return;
    }
  }
};

template <class Context>
struct WarpSearcher {
  const Context& context;
  Index* stack;

  template <class Visit>
  STARLING_DEVICE void share(Range range, const Visit& visit) const {
    if (context.lane() < range.count) visit(range.first + context.lane());
  }

  template <class T, class Operator>
  [[nodiscard]] STARLING_DEVICE T combine(T value, Operator operation) const {
    return simt::warp_reduce(context, value, operation);
  }

  [[nodiscard]] STARLING_DEVICE bool leads() const { return context.lane() == 0; }

  template <class Nodes, class Enters, class AtLeaf>
  STARLING_DEVICE void walk(const Nodes& tree, const Enters& enters, const AtLeaf& at_leaf) const {
    OpenNodes<> open(stack);
    context.sync_warp();
    for (Index node = leads() ? 0 : no_node;; node = open.next(context)) {
      const Children children = node != no_node ? tree.node[node].children : Children{};
      const bool is_entered = node != no_node && enters(node) && !tree.is_missing_inside(node);
      open.open_if(context, is_entered && children.packed != 0, children);
      for (std::uint32_t lanes = context.ballot(is_entered && children.packed == 0); lanes != 0;
           lanes &= lanes - 1) {
        if (!at_leaf(simt::shuffle(context, node, simt::lowest_one(lanes)))) return;
      }
      if (open.empty()) return;
    }
  }
};

template <class Search>
struct SearchKernel {
  static constexpr unsigned warps = 4;
  static constexpr unsigned threads = warps * warp_size;
  static constexpr unsigned blocks_per_multiprocessor = 6;

  struct Shared {
    Index open[warps][OpenNodes<>::capacity];
  };

  Search search;
  Subset leaves;

  template <class Context>
  STARLING_DEVICE void operator()(const Context& context, Shared& shared) const {
    const Index count = leaves.count.value();
    const WarpSearcher<Context> team{context, shared.open[context.warp()]};
    for (Index item = context.block() * warps + context.warp(); item < count;
         item += context.blocks() * warps) {
      search(team, leaves[item]);
      context.sync_warp();
    }
  }
};

/// Calls search(team, leaf) for each of the leaves.
template <class Search, class Executor>
void search_from(const Subset& leaves, const Search& search, Executor& executor) {
  if constexpr (Executor::cooperative) {
    using Kernel = SearchKernel<Search>;
    executor.launch(Kernel{search, leaves}, simt::divide_up(leaves.count.capacity(), Kernel::warps));
  } else {
    executor.for_each(leaves.count, [&](Index item) { search(LoneSearcher{}, leaves[item]); });
  }
}

/// Measures from a box to the nearest periodic image of nodes.
class Surroundings {
 public:
  /// `box` is relative to the centre of `leaf`.
  STARLING_INLINE Surroundings(const TreeArrays& tree, const PeriodicBox& space, Index leaf,
                               const Box<float>& box)
      : centre_(tree.node[leaf]),
        box_(box),
        period_(vector_cast<float>(space.period)),
        may_lag_(tree.is_sparse()) {}

  /// At most the distance from any point of the box to any particle of the node.
  [[nodiscard]] STARLING_INLINE float gap_to(const TreeArrays& tree, Index node) const {
    constexpr float half_and_rounding = 0.5F + 1e-6F;
    const Box<float> other = tree.box[node];
    const PresentNode now = tree.present(node, may_lag_);
    const Vector3f apart =
        nearest(now.seen_from(centre_) + 0.5F * (other.low + other.high - box_.low - box_.high));
    const Vector3f sides = other.high - other.low + box_.high - box_.low;
    const float gap = length(maximum(maximum(apart, -apart) - half_and_rounding * sides, Vector3f{}));
    return maximum(gap - now.blur, 0.0F);
  }

  /// The node's centre, from the leaf's.
  [[nodiscard]] STARLING_INLINE Vector3f shift_of(const TreeArrays& tree, Index node) const {
    return tree.present(node, may_lag_).seen_from(centre_);
  }

  [[nodiscard]] STARLING_INLINE Vector3f nearest(const Vector3f& apart) const {
    return period_.x + period_.y + period_.z == 0 ? apart : nearest_image(apart, period_);
  }

 private:
  Node centre_;
  Box<float> box_;
  Vector3f period_;
  bool may_lag_;
};

}  // namespace starling::sim::detail
