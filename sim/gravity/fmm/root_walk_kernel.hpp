// The far field of a few leaves. Handing expansions down the tree would save work, but each level would have
// to wait for the one above. So a whole block walks from the root for one leaf, and leaves what
// `FarFieldKernel` would.
//
// In each round eight threads test the nodes of one set of siblings. Then four warps each gather one kind of
// verdict from all the threads, in their order.
#pragma once

#include "sim/gravity/fmm/far_field_kernel.hpp"

namespace starling::sim::detail {

struct RootWalkKernel {
  static constexpr unsigned warps = 8;
  static constexpr unsigned threads = warps * warp_size;
  static constexpr unsigned blocks_per_multiprocessor = 16 / warps;
  /// Above this the walk goes depth first, as in `OpenNodes`.
  static constexpr Index many_sets = 512;

  struct Shared {
    Index open[many_sets + threads + (most_children - 1) * most_levels];
    Index accepted[2 * threads];
    Index pending[2][ListWriter::shared_words];
    Index sizes[2];
    Index item[threads];
    std::uint8_t gatherer[threads];
    StoredLocal local[warps];
  };

  FmmArrays gravity;
  FarField far;
  Subset nodes;  ///< If there are any, `FarFieldKernel` does the work.
  Subset leaves;

  template <class Context>
  STARLING_DEVICE void operator()(const Context& context, Shared& shared) const {
    if (nodes.count.value() > 0) return;
    ChunkSupply supply;
    for (Index item = context.block(); item < leaves.count.value(); item += context.blocks()) {
      visit(context, shared, supply, leaves[item]);
      context.sync_warp();
    }
  }

 private:
  enum Gatherer : std::uint8_t { of_open, of_accepted, of_near, of_m2p, none = 255 };

  template <class Context>
  STARLING_DEVICE void visit(const Context& context, Shared& shared, ChunkSupply& supply, Index leaf) const {
    const unsigned thread = context.thread();
    const unsigned warp = context.warp();
    const bool may_lag = gravity.tree.is_sparse();
    Mac target(gravity, leaf, may_lag);
    target.descend_from(Lineage::above(gravity, leaf));
    if (thread == 0) far.lists[leaf].of_leaf.allowed_error = target.allowed_p2l_error(gravity);
    ListWriter list(shared.pending[warp % 2]);
    Local<float> local{};

    for (Index image = 0; image < gravity.images.count; ++image) {
      if (image != target.image()) target.face(gravity, image);
      Index candidate = thread == 0 ? 0 : no_node;
      for (Index open = 0, accepted = 0, sets = 1; sets > 0;) {
        judge(shared, target, thread, candidate, may_lag);
        context.sync_block();
        WarpStack stack =
            warp == of_open ? WarpStack{shared.open, open} : WarpStack{shared.accepted, accepted};
        for (Index first = 0; first < sets * most_children; first += warp_size) {
          const Index slot = first + context.lane();
          const bool is_own = shared.gatherer[slot] == warp;
          if (warp < of_near) {
            stack.push_if(context, is_own, shared.item[slot]);
          } else if (warp <= of_m2p) {
            list.add_if(context, is_own, shared.item[slot]);
            list.flush(context, far.pool, supply, image, false);
          }
        }
        if (warp < of_near && context.lane() == 0) shared.sizes[warp] = stack.size;
        context.sync_block();

        open = shared.sizes[of_open];
        sets = minimum(open, open > many_sets ? 1 : threads / most_children);
        open -= sets;
        const Range set = thread / most_children < sets
                              ? Children{shared.open[open + thread / most_children]}.range()
                              : Range{};
        candidate = thread % most_children < set.count ? set.first + thread % most_children : no_node;

        for (accepted = shared.sizes[of_accepted]; accepted >= (sets > 0 ? threads : 1);) {
          const Index taken = minimum(accepted, threads);
          accepted -= taken;
          if (thread < taken) m2l(gravity, target.node(), shared.accepted[accepted + thread], may_lag, local);
        }
      }
      list.flush(context, far.pool, supply, image, true);
    }

    if (warp == of_near && context.lane() == 0) far.lists[leaf].of_leaf.near = list.head();
    if (warp == of_m2p && context.lane() == 0) far.lists[leaf].of_leaf.m2p = list.head();
    add_up_lanes(context, local, nullptr, shared.local[warp]);
    context.sync_block();
    if (thread >= harmonic_terms(expansion_order)) return;
    float sum = 0;
    for (const StoredLocal& part : shared.local) sum += part.terms[thread];
    far.local[leaf].terms[thread] = sum;
  }

  STARLING_DEVICE void judge(Shared& shared, const Mac& target, unsigned thread, Index candidate,
                             bool may_lag) const {
    shared.gatherer[thread] = none;
    shared.item[thread] = candidate;
    if (candidate == no_node) return;
    const PresentNode source = gravity.tree.present(candidate, may_lag);
    const Action action = target.decide(gravity, candidate, source);
    if (action == Action::ignore) return;
    if (action == Action::open) shared.item[thread] = source.children.packed;
    if (action == Action::cloud) shared.item[thread] = candidate | cloud_mark;
    shared.gatherer[thread] = action == Action::open  ? of_open
                              : action == Action::m2l ? of_accepted
                              : action == Action::m2p ? of_m2p
                                                      : of_near;
  }
};

}  // namespace starling::sim::detail
