// The FMM's last pass on the GPU, for the active particles of each leaf. A warp takes the sources of the
// leaf's near list, one to a lane. Those that the MAC accepts go into the leaf's local expansion (P2L), and
// the rest into a batch for P2P. L2P and M2P follow.
//
// In a small system the slowest leaf sets the time. With `shares_leaves`, all the warps of a block therefore
// work on one leaf, and divide its sources between them.
//
// A leaf that has a pair too close for single precision is only listed, and `CloseFieldKernel` does it again.
#pragma once

#include "sim/gravity/fmm/far_field_kernel.hpp"
#include "sim/gravity/fmm/near_stream.hpp"
#include "sim/gravity/fmm/p2l.hpp"
#include "sim/gravity/fmm/pair_batch.hpp"

namespace starling::sim::detail {

/// The least power of two that is no less than the number of targets.
STARLING_INLINE unsigned team_for(Index targets) { return 1U << simt::bits_to_number(targets); }

/// M2P from each source of a leaf's list, at `offset` from its centre. Teams of `team_size` lanes hold the
/// same targets and share the sources; all get the sum.
template <unsigned warps_per_leaf, class Context>
STARLING_DEVICE GravityField<float> m2p(const Context& context, const FmmArrays& gravity, const FarField& far,
                                        Index index, const Vector3f& offset, unsigned team_size) {
  GravityField<float> field{};
  Index chunk = far.lists[index].of_leaf.m2p;
  if (chunk == end_of_list) return field;
  const unsigned shift = simt::lowest_one(team_size);
  const unsigned share = (context.lane() >> shift) * warps_per_leaf + context.warp() % warps_per_leaf;
  const bool may_lag = warps_per_leaf > 1 && gravity.tree.is_sparse();
  Local<float, 1> at_target{};
  while (chunk != end_of_list) {
    const Node centre = gravity.images.facing(gravity.tree.node[index], far.pool.image_of(chunk));
    const Index sources = far.pool.read(context, chunk);
    const unsigned size = simt::count_ones(context.ballot(sources != no_node));
    for (unsigned first = 0; first < size; first += (warp_size >> shift) * warps_per_leaf) {
      const Index source = simt::shuffle(context, sources, minimum(first + share, warp_size - 1));
      if (source == no_node) continue;
      const Node node = gravity.tree.present(source, may_lag);
      add_m2l<1>(at_target, 0.0F, gravity.multipoles.load(source), node.radius,
                 centre.seen_from(node) + offset);
    }
  }
  add_local(field, at_target);
  for (unsigned distance = team_size; distance < warp_size; distance *= 2)
    field += simt::shuffle(context, field, context.lane() ^ distance);
  return field;
}

/// Up to how many leaves 12 warps share each, and 4. Only the kernels that share can move lagging sources.
struct LeafSharing {
  Index by_12;
  Index by_4;

  [[nodiscard]] STARLING_INLINE unsigned warps_for(Index leaves, bool is_sparse) const {
    return leaves <= by_12 ? 12 : leaves <= by_4 || is_sparse ? 4 : 1;
  }
};

template <unsigned warps_per_leaf>
struct NearFieldKernel {
  static constexpr bool shares_leaves = warps_per_leaf > 1;
  static constexpr unsigned warps = shares_leaves ? warps_per_leaf : 4;
  static constexpr unsigned threads = warps * warp_size;
  static constexpr unsigned blocks_per_multiprocessor = shares_leaves ? 16 / warps : 5;
  /// One of 12 warps gets too few sources to repay an expansion of its own.
  static constexpr bool uses_p2l = warps_per_leaf < 12;

  template <Index batch_size>
  struct WarpShared {
    using Batch = PairBatch<uses_p2l ? batch_size : 128>;

    typename Batch::Shared batch;
    NearNode nodes[nodes_per_chunk];
    PairTargets targets;
    StoredLocal local;
    SoftenedLocal<float> softened;
  };
  template <Index batch_size>
  struct BlockShared {
    WarpShared<batch_size> of_warp[warps];
    StoredGravity shares[shares_leaves ? warps * warp_size : 1];
    Index ticket;
  };
  using Shared = BlockShared<368>;  // four blocks fit on an A100
  struct TightShared : BlockShared<176> {
    static constexpr unsigned blocks_per_multiprocessor = 16 / warps;
  };

  FmmArrays gravity;
  FarField far;
  Subset leaves;
  LeafSharing sharing;
  Tickets tickets;

  template <class Context, Index batch_size>
  STARLING_DEVICE void operator()(const Context& context, BlockShared<batch_size>& shared) const {
    const Index count = leaves.count.value();
    if (sharing.warps_for(count + gravity.tree.elsewhere.active_leaves, gravity.tree.is_sparse()) !=
        warps_per_leaf)
      return;
    tickets.for_each(context, count, shares_leaves ? &shared.ticket : nullptr,
                     [&](Index item) STARLING_INLINE_LAMBDA { visit(context, shared, leaves[item]); });
  }

 private:
  template <class Context, Index batch_size>
  STARLING_DEVICE void visit(const Context& context, BlockShared<batch_size>& shared, Index leaf) const {
    WarpShared<batch_size>& own = shared.of_warp[context.warp()];
    const NearMac mac = NearMac::of(gravity, leaf, far.lists[leaf].of_leaf.allowed_error,
                                    shares_leaves && gravity.tree.is_sparse());
    typename WarpShared<batch_size>::Batch batch(own.batch, mac);
    const Index targets = begin(context, own, leaf, mac, batch);
    GravityField<float> field = sum_near_list(context, own, leaf, mac.for_targets(targets), targets, batch);
    field += m2p<warps_per_leaf>(context, gravity, far, leaf,
                                 own.targets.target[context.lane() & (team_for(targets) - 1)].offset,
                                 team_for(targets));
    if constexpr (shares_leaves) {
      shared.shares[context.thread()] = {field};
      context.sync_block();
      if (context.warp() > 0) return;
      for (unsigned warp = 1; warp < warps; ++warp) field += shared.shares[warp * warp_size + context.lane()];
    }
    if (context.lane() < targets)
      gravity.particles.gravity[gravity.tree.particles[leaf].first + own.targets.place[context.lane()]] = {
          field};
  }

  /// Lists the leaf's active particles, and returns how many there are. One of the warps that share the leaf
  /// takes its local expansion, and one its own particles as sources.
  template <class Context, class Own, class Batch>
  STARLING_DEVICE Index begin(const Context& context, Own& own, Index leaf, const NearMac& mac,
                              Batch& batch) const {
    const unsigned lane = context.lane();
    const unsigned share = context.warp() % warps_per_leaf;
    const Range range = gravity.tree.particles[leaf];
    const Index particle = range.first + minimum(lane, range.count - 1);
    const Body body = gravity.tree.body[particle];
    const float support = gravity.supports.of(gravity.particles.type[particle]);
    const bool is_target = gravity.particles.is_active(particle) && lane < range.count;
    const std::uint32_t lanes = context.ballot(is_target);
    const Index count = simt::count_ones(lanes);

    context.sync_warp();
    if (is_target) own.targets.place[simt::rank_among(context, lanes)] = lane;
    if (lane >= count) own.targets.place[lane] = simt::highest_one(lanes);
    for (unsigned term = lane; term < harmonic_terms(expansion_order); term += warp_size)
      own.local.terms[term] = share == 0 ? far.local[leaf].terms[term] : 0;
    context.sync_warp();
    const auto target = simt::shuffle(context, PairTargets::Target{body.offset, quotient(1.0F, support)},
                                      own.targets.place[lane]);
    const CentredBox box = box_around(context, target.offset);
    own.targets.target[lane] = target;
    if (lane == 0) own.targets.box = box;
    context.sync_warp();
    batch.add_softened_source(
        context, share == warps_per_leaf - 1 && lane < range.count ? PairLaw::any : PairLaw::newtonian, body,
        [&] { return Reach{support, NearNode::own(gravity, mac, leaf).reach.close}; });
    batch.mark_as_own();
    return count;
  }

  /// P2P, P2L and L2P. Lane i gets the field at target i.
  template <class Context, class Own, class Batch>
  STARLING_DEVICE GravityField<float> sum_near_list(const Context& context, Own& own, Index leaf,
                                                    const NearMac& mac, Index targets, Batch& batch) const {
    NearStream<warps_per_leaf> stream(gravity, far.pool, mac, own.nodes, leaf, far.lists[leaf].of_leaf.near);
    GravityField<float> field{};
    bool has_softened = false;
    for (bool has_more = true; has_more;) {
      has_more = gather(context, own, mac, stream, batch, has_softened);
      field += batch.sum(context, own.targets, targets, mac);
    }
    if (context.ballot(batch.has_close_pair()) != 0 && context.lane() == 0) list_as_close(leaf);

    const Vector3f offset = own.targets.target[context.lane()].offset;
    if (uses_p2l || context.warp() == 0) add_local(field, l2l<1>(own.local, mac.radius, offset, 0));
    if (has_softened) add_softened_l2p(field, own.softened, mac.radius, offset);
    return field;
  }

  /// Takes sources until the batch is full, and returns whether it is. Each lane sums its P2L terms in an
  /// expansion of its own, and these are added up at the end, to free their registers for P2P.
  template <class Context, class Own, class Batch>
  STARLING_DEVICE bool gather(const Context& context, Own& own, const NearMac& mac,
                              NearStream<warps_per_leaf>& stream, Batch& batch, bool& has_softened) const {
    Local<float> local{};
    SoftenedLocal<float> softened{};
    bool adds_softened = false;
    while (!batch.is_full() && stream.has_more(context)) {
      const auto source = stream.next(context);
      const Body& body = source.body;
      const float r2 = dot(body.offset, body.offset);
      const bool is_p2l = uses_p2l & (r2 >= source.node.p2l_beyond) & (body.mass <= source.node.heaviest);
      const bool is_p2p = !is_p2l & (body.mass > 0);
      const bool may_touch = is_p2p & (r2 <= source.node.clear_beyond);
      PairLaw law = PairLaw::newtonian;
      if (context.ballot(may_touch) != 0) {
        const PairLaw by_gap = source.node.law_at(own.targets.box.gap_squared(body.offset));
        law = may_touch ? by_gap : law;
        batch.add_softened_source(context, law, body,
                                  [&] { return source.node.reach_of(gravity, source.item); });
      }
      batch.add_clear_if(context, is_p2p & (law == PairLaw::newtonian), body);
      if constexpr (uses_p2l) {
        const float support = source.node.pair_support;
        if (context.ballot(is_p2l & (r2 < support * support)) == 0) {
          if (is_p2l) add_p2l(local, mac.radius, -body.offset, body.mass);
        } else {
          adds_softened = true;
          if (is_p2l) add_p2l(local, softened, mac.radius, -body.offset, body.mass, support);
        }
      }
    }
    if (uses_p2l && mac.allowed_error > 0) add_up_lanes(context, local, own.local.terms, own.local);
    if (!adds_softened) return batch.is_full();
    add_up_lanes(context, softened.times_r2, has_softened ? own.softened.times_r2.terms : nullptr,
                 own.softened.times_r2);
    add_up_lanes(context, softened.times_r4, has_softened ? own.softened.times_r4.terms : nullptr,
                 own.softened.times_r4);
    has_softened = true;
    return batch.is_full();
  }

  /// Only once, though several warps share the leaf. The far field has left its `is_ready` at zero.
  STARLING_DEVICE void list_as_close(Index leaf) const {
    if (simt::atomic_add(&far.is_ready[leaf], 1) == 0)
      far.close_leaves[simt::atomic_add(far.close_count, 1)] = leaf;
  }
};

}  // namespace starling::sim::detail
