// The downward pass on the GPU, in one launch: a one-sided dual tree walk fused with the translations.
//
// A warp takes one active node at a time, in the tree's order, and waits until its parent is done. Its lanes
// work through the sources that the parent deferred, each adding to a local expansion of its own.
#pragma once

#include "sim/execution/subset.hpp"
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
  std::uint32_t* is_done;  ///< Per node.
  Index* far_tickets;
  Index* near_tickets;
};

/// Clears the walk's counters and writes the list that the root inherits: itself, in each image. Those lists
/// are the pool's first chunks.
struct BeginWalk {
  FarField far;
  Index nodes;
  Index images;

  [[nodiscard]] Index items() const { return maximum(nodes, images * warp_size); }

  STARLING_DEVICE void operator()(Index item) const {
    if (item < nodes) far.is_done[item] = 0;
    if (const Index image = item / warp_size; image < images) {
      const Index next = image + 1 < images ? image + 1 : end_of_list;
      far.pool.words[item] = item % warp_size == 0 ? 0 : item % warp_size == nodes_per_chunk ? next : no_node;
      if (far.pool.images != nullptr && item % warp_size == 0)
        far.pool.images[image] = static_cast<Image>(image);
    }
    if (item > 0) return;
    *far.far_tickets = *far.near_tickets = 0;
    *far.pool.chunks_taken = simt::divide_up(images, ChunkSupply::batch) * ChunkSupply::batch;
  }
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
  Subset targets;

  template <class Context>
  STARLING_DEVICE void operator()(const Context& context, Shared& shared) const {
    const Index nodes = targets.count.value();
    ChunkSupply supply;
    for (;;) {
      const Index ticket = simt::draw_warp_ticket(context, far.far_tickets);
      if (ticket >= nodes) return;
      visit(context, shared.of_warp[context.warp()], supply, targets[ticket]);
    }
  }

 private:
  template <class Context>
  STARLING_DEVICE void visit(const Context& context, WarpShared& shared, ChunkSupply& supply,
                             Index index) const {
    Target target(gravity, index);
    OpenNodes open(shared.open);
    WarpStack accepted{shared.accepted};
    ListWriter remaining(shared.remaining);
    ListWriter evaluated(shared.evaluated);
    Local<float> local{};

    for (Index inherited = index == 0 ? 0 : wait_for(context, gravity.tree.parent[index]);;) {
      // The sources of one image are finished before those of the next are begun.
      const bool is_end =
          open.empty() && (inherited == end_of_list || far.pool.image_of(inherited) != target.image());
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
        evaluated.add_if(context, action == Action::evaluate || action == Action::blur,
                         action == Action::blur ? candidate | softened_mark : candidate);
      }
      remaining.flush(context, far.pool, supply, target.image(), is_end);
      evaluated.flush(context, far.pool, supply, target.image(), is_end);
      if (accepted.size >= (is_end ? 1 : warp_size)) translate(target.node(), accepted.pop(context), local);
      if (!is_end) continue;
      if (inherited == end_of_list) break;
      target.face(gravity, far.pool.image_of(inherited));
    }

    if (context.lane() == 0) far.lists[index] = {remaining.head(), evaluated.head()};
    add_up_lanes(context, local, index, shared.local);
    if (target.image() != home_image) target.face(gravity, home_image);
    hand_down(context, target.node(), index, shared.local);
  }

  /// Returns the list that the parent deferred.
  template <class Context>
  [[nodiscard]] STARLING_DEVICE Index wait_for(const Context& context, Index parent) const {
    while (context.ballot(simt::load_acquire(&far.is_done[parent]) == 0) != 0) context.pause();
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
    if (context.lane() == 0) simt::store_release(&far.is_done[index], 1);
  }
};

}  // namespace starling::sim::detail
