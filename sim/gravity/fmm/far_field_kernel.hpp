// The FMM's downward pass on the GPU, in one launch: a dual tree walk fused with M2L and L2L. The walk is
// one-sided, so an interaction updates only its target.
//
// A warp takes one active node at a time, in the tree's order, and waits until the node's parent is done. Its
// lanes apply the MAC to the sources that the parent deferred, and each lane sums its M2L terms in a local
// expansion of its own. Near and M2P sources are only listed here, for near_field_kernel.hpp.
#pragma once

#include "sim/execution/subset.hpp"
#include "sim/execution/tickets.hpp"
#include "sim/gravity/fmm/lane_locals.hpp"
#include "sim/gravity/fmm/mac.hpp"
#include "sim/gravity/fmm/node_lists.hpp"

namespace starling::sim::detail {

/// What a node gets from its parent, and what the walk then leaves in a leaf.
union alignas(16) NodeLists {
  struct alignas(16) Inherited {
    Index deferred;  ///< The sources to decide on.
    Lineage lineage;
  } inherited;
  struct OfLeaf {
    Index near;
    Index m2p;
    float allowed_error;
  } of_leaf;
};

/// What the far field leaves for the nodes below and for the near field.
struct FarField {
  StoredLocal* local;
  NodeLists* lists;
  ListPool pool;
  /// Per node: whether its parent is done. The near field reuses a leaf's, to list it as close only once.
  std::uint32_t* is_ready;
  Index* far_tickets;
  Index* near_tickets;
  Index* close_leaves;  ///< Those in which the near field has met a close pair, in any order.
  Index* close_count;
};

/// Clears the walk's counters and writes the root's list of sources: the root itself, once in each periodic
/// image. That list takes the pool's first chunks, one for each image.
struct BeginWalk {
  static constexpr Index threads = Index{1} << 16U;

  FarField far;
  Subset nodes;
  Subset leaves;
  Index images;

  STARLING_DEVICE void operator()(Index item) const {
    const Subset& targets = nodes.count.value() > 0 ? nodes : leaves;
    for (Index place = item; place < targets.count.value(); place += threads)
      far.is_ready[targets[place]] = 0;
    for (Index word = item; word < images * warp_size; word += threads) {
      const Index image = word / warp_size;
      const Index next = image + 1 < images ? image + 1 : end_of_list;
      far.pool.words[word] = word % warp_size == 0 ? 0 : word % warp_size == nodes_per_chunk ? next : no_node;
      if (far.pool.images != nullptr && word % warp_size == 0)
        far.pool.images[image] = static_cast<Image>(image);
    }
    if (item > 0) return;
    *far.far_tickets = *far.near_tickets = *far.close_count = 0;
    *far.pool.chunks_taken = simt::divide_up(images, ChunkSupply::batch) * ChunkSupply::batch;
  }
};

STARLING_INLINE void m2l(const FmmArrays& gravity, const Node& target, Index index, bool may_lag,
                         Local<float>& local) {
  const Node source = gravity.tree.present(index, may_lag);
  add_m2l<expansion_order>(local, target.radius, gravity.multipoles.load(index), source.radius,
                           target.seen_from(source));
}

struct FarFieldKernel {
  static constexpr unsigned warps = 4;
  static constexpr unsigned threads = warps * warp_size;
  static constexpr unsigned blocks_per_multiprocessor = 6;

  template <class Locals>
  struct WarpShared {
    Index open[OpenNodes<>::capacity];
    Index accepted[2 * warp_size];
    Index remaining[ListWriter::shared_words];
    Index m2p[ListWriter::shared_words];
    StoredLocal local;
    typename Locals::Shared lanes;
  };
  struct Shared {
    WarpShared<LocalsInShared> of_warp[warps];
  };
  struct TightShared {
    static constexpr unsigned blocks_per_multiprocessor = 4;
    WarpShared<LocalsInRegisters> of_warp[warps];
  };

  FmmArrays gravity;
  FarField far;
  Subset nodes;  ///< None in a sparse substep, so no node lags.
  Tickets tickets;

  template <class Context>
  STARLING_DEVICE void operator()(const Context& context, auto& shared) const {
    const Index count = nodes.count.value();
    if (count == 0) return;
    ChunkSupply supply;
    tickets.for_each(context, count, nullptr, [&](Index item) STARLING_INLINE_LAMBDA {
      visit(context, shared.of_warp[context.warp()], supply, nodes[item]);
    });
  }

 private:
  template <class Context, class Locals>
  STARLING_DEVICE void visit(const Context& context, WarpShared<Locals>& shared, ChunkSupply& supply,
                             Index index) const {
    Mac target(gravity, index, false);
    OpenNodes<> open(shared.open);
    WarpStack accepted{shared.accepted};
    ListWriter remaining(shared.remaining);
    ListWriter m2p(shared.m2p);
    Locals locals(shared.lanes, context.lane());

    const auto parent =
        index == 0 ? NodeLists::Inherited{0, Lineage::of_none()} : wait_for_parent(context, index);
    const Lineage lineage = target.descend_from(parent.lineage);
    context.prefetch(&far.local[index].terms[context.lane()]);

    for (Index inherited = parent.deferred;;) {
      // The sources of one image are finished before those of the next are begun.
      const bool is_end =
          open.empty() && (inherited == end_of_list || far.pool.image_of(inherited) != target.image());
      if (!is_end) {
        const Index candidate = open.empty() ? far.pool.read(context, inherited) : open.next(context);
        PresentNode source{};
        Action action = Action::ignore;
        if (candidate != no_node) {
          source = gravity.tree.present(candidate, false);
          action = target.decide(gravity, candidate, source);
        }
        open.open_if(context, action == Action::open, source.children);
        accepted.push_if(context, action == Action::m2l, candidate);
        remaining.add_if(context, action == Action::defer || action == Action::p2p || action == Action::cloud,
                         action == Action::cloud ? candidate | cloud_mark : candidate);
        m2p.add_if(context, action == Action::m2p, candidate);
      }
      remaining.flush(context, far.pool, supply, target.image(), is_end);
      m2p.flush(context, far.pool, supply, target.image(), is_end);
      if (accepted.size >= (is_end ? 1 : warp_size)) {
        const Index source = accepted.pop(context);
        if (source != no_node) {
          locals.change([&](Local<float>& local)
                            STARLING_INLINE_LAMBDA { m2l(gravity, target.node(), source, false, local); });
        }
      }
      if (!is_end) continue;
      if (inherited == end_of_list) break;
      target.face(gravity, far.pool.image_of(inherited));
    }

    locals.add_up(context, index == 0 ? nullptr : &far.local[index], shared.local);
    if (target.node().is_leaf())
      return store_leaf(context, index, {remaining.head(), m2p.head(), target.allowed_p2l_error(gravity)},
                        shared.local);
    hand_down(context, index, {remaining.head(), lineage}, shared.local);
  }

  template <class Context>
  [[nodiscard]] STARLING_DEVICE NodeLists::Inherited wait_for_parent(const Context& context,
                                                                     Index index) const {
    while (context.ballot(simt::load_acquire(&far.is_ready[index]) == 0) != 0) context.pause();
    return far.lists[index].inherited;
  }

  template <class Context>
  STARLING_DEVICE void store_leaf(const Context& context, Index index, const NodeLists::OfLeaf& lists,
                                  const Local<float>& total) const {
    for (int term = static_cast<int>(context.lane()); term < harmonic_terms(expansion_order); term += 32)
      far.local[index][term] = total[term];
    if (context.lane() > 0) return;
    far.lists[index].of_leaf = lists;
    far.is_ready[index] = 0;  // the near field has another use for it
  }

  /// L2L, with a child in each lane.
  template <class Context>
  STARLING_DEVICE void hand_down(const Context& context, Index index, const NodeLists::Inherited& inherited,
                                 const Local<float>& total) const {
    const Node node = gravity.tree.node[index];
    const Range children = node.children.range();
    // The lists were written before the last barrier, so each lane's release covers them.
    if (context.lane() >= children.count) return;
    const Index child = children.first + context.lane();
    const Node below = gravity.tree.node[child];
    far.local[child] =
        StoredLocal{l2l<expansion_order>(total, node.radius, below.seen_from(node), below.radius)};
    far.lists[child].inherited = inherited;
    simt::store_release(&far.is_ready[child], 1);
  }
};

}  // namespace starling::sim::detail
