// The downward pass on the GPU, in one launch: a one-sided dual tree walk fused with the translations.
//
// A warp takes one target node at a time, in the tree's order, and waits until its parent is done. Its lanes
// work through the sources that the parent deferred, each adding to a local expansion of its own.
#pragma once

#include "sim/gravity/node_lists.hpp"
#include "sim/gravity/opening.hpp"

namespace starling::sim::detail {

struct alignas(8) NodeLists {
  Index remaining;  ///< What an inner node defers; the leaves whose pairs a leaf sums.
  Index evaluated;  ///< The multipoles that a leaf evaluates at its particles.
};

struct alignas(16) StoredLocal : Local<float> {};

/// What the far field leaves for the nodes below and for the near field.
struct FarField {
  StoredLocal* local;
  NodeLists* lists;
  ListPool pool;
};

struct FarFieldKernel {
  static constexpr unsigned warps = 4;
  static constexpr unsigned threads = warps * warp_size;
  static constexpr unsigned blocks_per_multiprocessor = 4;

  struct WarpShared {
    Index open[OpenNodes::capacity];
    Index accepted[2 * warp_size];
    Index remaining[ListWriter::shared_words];
    Index evaluated[ListWriter::shared_words];
    StoredLocal local;
  };
  struct Shared {
    WarpShared of_warp[warps];
  };

  GravityArrays gravity;
  FarField far;
  Index* tickets;
  std::uint32_t* is_done;  ///< Per node, zeroed before the kernel.

  template <class Context>
  STARLING_DEVICE void operator()(const Context& context, Shared& shared) const {
    const Index nodes = gravity.tree.nodes().value();
    ChunkSupply supply;
    for (;;) {
      const Index node = simt::draw_warp_ticket(context, tickets);
      if (node >= nodes) return;
      visit(context, shared.of_warp[context.warp()], supply, node);
    }
  }

 private:
  template <class Context>
  STARLING_DEVICE void visit(const Context& context, WarpShared& shared, ChunkSupply& supply,
                             Index index) const {
    const Target target(gravity, index);
    OpenNodes open(shared.open);
    WarpStack accepted{shared.accepted};
    ListWriter remaining(shared.remaining);
    ListWriter evaluated(shared.evaluated);
    Local<float> local{};

    Index inherited = end_of_list;
    if (index == 0) {
      open.open_if(context, context.lane() == 0 && !target.node().is_leaf(), target.node().children);
    } else {
      inherited = wait_for(context, gravity.tree.parent[index]);
    }

    for (bool is_end = false; !is_end;) {
      is_end = open.empty() && inherited == end_of_list;
      if (!is_end) {
        const Index candidate = open.empty() ? far.pool.read(context, inherited) : open.next(context);
        Node source{};
        Action action = Action::ignore;
        if (candidate != no_node) {
          source = gravity.tree.node[candidate];
          action = target.decide(gravity, candidate, source);
        }
        open.open_if(context, action == Action::open, source.children);
        accepted.push_if(context, action == Action::translate, candidate);
        remaining.add_if(context, action == Action::defer || action == Action::sum_pairs, candidate);
        evaluated.add_if(context, action == Action::evaluate, candidate);
      }
      remaining.flush(context, far.pool, supply, is_end);
      evaluated.flush(context, far.pool, supply, is_end);
      if (accepted.size >= (is_end ? 1 : warp_size)) translate(target.node(), accepted.pop(context), local);
    }

    if (context.lane() == 0) far.lists[index] = {remaining.head(), evaluated.head()};
    add_up_lanes(context, local, index, shared.local);
    hand_down(context, target.node(), index, shared.local);
  }

  /// Returns the list that the parent deferred.
  template <class Context>
  [[nodiscard]] STARLING_DEVICE Index wait_for(const Context& context, Index parent) const {
    while (context.ballot(simt::load_acquire(&is_done[parent]) == 0) != 0) context.pause();
    return far.lists[parent].remaining;
  }

  STARLING_DEVICE void translate(const Node& target, Index index, Local<float>& local) const {
    if (index == no_node) return;
    const Node source = gravity.tree.node[index];
    add_translated<expansion_order>(local, target.radius, gravity.multipoles.load(index), source.radius,
                                    target.seen_from(source));
  }

  /// Sums each term over the lanes, and adds what the parent handed down.
  template <class Context>
  STARLING_DEVICE void add_up_lanes(const Context& context, const Local<float>& local, Index index,
                                    Local<float>& total) const {
    constexpr int terms = harmonic_terms(expansion_order);
    context.sync_warp();
    unrolled<0, (terms + 31) / 32>([&](auto part) STARLING_INLINE_LAMBDA {
      constexpr int first = 32 * decltype(part)::value;
      constexpr int size = terms - first < 32 ? terms - first : 32;
      const float sum = simt::warp_sum_each<size>(context, local.terms + first);
      const int term = first + static_cast<int>(context.lane());
      if (term < terms) total[term] = index == 0 ? sum : sum + far.local[index][term];
    });
    context.sync_warp();
  }

  template <class Context>
  STARLING_DEVICE void hand_down(const Context& context, const Node& node, Index index,
                                 const Local<float>& total) const {
    if (node.is_leaf()) {
      for (int term = static_cast<int>(context.lane()); term < harmonic_terms(expansion_order); term += 32) {
        far.local[index][term] = total[term];
      }
      return;
    }
    const Range children = node.children.range();
    if (context.lane() < children.count) {
      const Node child = gravity.tree.node[children.first + context.lane()];
      far.local[children.first + context.lane()] =
          StoredLocal{recentred<expansion_order>(total, node.radius, child.seen_from(node), child.radius)};
    }
    context.sync_warp();  // orders the other lanes' writes before the release
    if (context.lane() == 0) simt::store_release(&is_done[index], 1);
  }
};

}  // namespace starling::sim::detail
