// The FMM's last pass on the GPU: P2P, L2P and M2P for the active particles of each leaf.
//
// A leaf seldom fills a warp, so for P2P the lanes form 4 teams of 8. Every team holds all the targets, up to
// four to a lane, and takes every fourth source. At most 7 target slots are then wasted, and a source that is
// read from shared memory serves several targets. With four targets or fewer the teams are smaller and more.
//
// In a small system the slowest leaf sets the time. With `shares_leaves`, all the warps of a block therefore
// work on one leaf, and divide its sources between them.
//
// A leaf that has a pair too close for single precision is only listed, and `CloseFieldKernel` does it again.
#pragma once

#include "primitives/cooperative/block.hpp"
#include "sim/gravity/fmm/far_field_kernel.hpp"

namespace starling::sim::detail {

/// The least power of two that is no less than the number of targets.
STARLING_INLINE unsigned team_for(Index targets) { return 1U << simt::bits_to_number(targets); }

/// L2P from the leaf's local expansion, then M2P from each source of its list. Teams of `team_size` lanes
/// hold the same targets and share the sources; all get the sum.
template <unsigned warps_per_leaf, class Context>
STARLING_DEVICE GravityField<float> expansions(const Context& context, const FmmArrays& gravity,
                                               const FarField& far, Index index, Index particle,
                                               unsigned team_size) {
  const Vector3f offset = gravity.tree.body[particle].offset;
  const float inverse_support = gravity.supports.inverse_of(gravity.particles.type[particle]);
  const unsigned shift = simt::lowest_one(team_size);
  const unsigned share = (context.lane() >> shift) * warps_per_leaf + context.warp() % warps_per_leaf;
  const bool may_lag = warps_per_leaf > 1 && gravity.tree.is_sparse();
  const StoredLocal local = far.local[index];
  Local<float, 1> at_target =
      share == 0 ? l2l<1>(local, gravity.tree.node[index].radius, offset, 0) : Local<float, 1>{};
  GravityField<float> field{};
  for (Index chunk = far.lists[index].m2p; chunk != end_of_list;) {
    const Node centre = gravity.images.facing(gravity.tree.node[index], far.pool.image_of(chunk));
    const Index sources = far.pool.read(context, chunk);
    const unsigned size = simt::count_ones(context.ballot(sources != no_node));
    for (unsigned first = 0; first < size; first += (warp_size >> shift) * warps_per_leaf) {
      const Index marked = simt::shuffle(context, sources, minimum(first + share, warp_size - 1));
      if (marked == no_node) continue;
      const Index source = marked & ~softened_mark;
      const Vector3f from_source = centre.seen_from(gravity.tree.present(source, may_lag)) + offset;
      if (marked != source) {
        gravity.add_softened_m2p(field, source, -from_source, inverse_support);
      } else {
        add_m2l<1>(at_target, 0.0F, gravity.multipoles.load(source), gravity.tree.node[source].radius,
                   from_source);
      }
    }
  }
  add_local(field, at_target);
  for (unsigned distance = team_size; distance < warp_size; distance *= 2)
    field += simt::shuffle(context, field, context.lane() ^ distance);
  return field;
}

/// Up to how many leaves 16 warps share each, and 4. Only the kernels that share can move lagging sources.
struct LeafSharing {
  Index by_16;
  Index by_4;

  [[nodiscard]] STARLING_INLINE unsigned warps_for(Index leaves, bool is_sparse) const {
    return leaves <= by_16 ? 16 : leaves <= by_4 || is_sparse ? 4 : 1;
  }
};

template <unsigned warps_per_leaf>
struct NearFieldKernel {
  static constexpr bool shares_leaves = warps_per_leaf > 1;
  static constexpr unsigned warps = shares_leaves ? warps_per_leaf : 4;
  static constexpr unsigned threads = warps * warp_size;
  static constexpr unsigned blocks_per_multiprocessor = 20 / warps;
  static constexpr unsigned team_size = 8;

  static constexpr unsigned warps_per_chunk = shares_leaves ? 4 : 1;

  struct Tile {
    Body body[warp_size];  ///< Sources, relative to the target leaf's centre.
    float inverse_support[warp_size];
    float close_squared[warp_size];
    Index target_place[warp_size];  ///< Each target's index in the leaf. Spare slots repeat the last.
    float target_inverse_support[warp_size];
  };
  struct Shared {
    Tile of_warp[warps];
    StoredGravity shares[warps_per_leaf][warp_size];
    Index ticket;
  };

  FmmArrays gravity;
  FarField far;
  Subset leaves;
  LeafSharing sharing;

  template <class Context>
  STARLING_DEVICE void operator()(const Context& context, Shared& shared) const {
    const Index count = leaves.count.value();
    if (sharing.warps_for(count, gravity.tree.is_sparse()) != warps_per_leaf) return;
    Tile& tile = shared.of_warp[context.warp()];
    for (;;) {
      const Index ticket = shares_leaves ? simt::draw_block_ticket(context, far.near_tickets, shared.ticket)
                                         : simt::draw_warp_ticket(context, far.near_tickets);
      if (ticket >= count) return;
      const Index node = leaves[ticket];
      const Range range = gravity.tree.particles[node];
      const Index targets = find_targets(context, tile, range);
      GravityField<float> field = targets <= team_size ? p2p<1>(context, tile, node, range, team_for(targets))
                                  : targets <= 2 * team_size ? p2p<2>(context, tile, node, range)
                                  : targets <= 3 * team_size ? p2p<3>(context, tile, node, range)
                                                             : p2p<4>(context, tile, node, range);
      const Index particle = range.first + tile.target_place[context.lane() & (team_for(targets) - 1)];
      field += expansions<warps_per_leaf>(context, gravity, far, node, particle, team_for(targets));
      if constexpr (shares_leaves) {
        shared.shares[context.warp()][context.lane()] = {field};
        context.sync_block();
        if (context.warp() > 0) continue;
        for (unsigned warp = 1; warp < warps; ++warp) field += shared.shares[warp][context.lane()];
      }
      if (context.lane() < targets) gravity.particles.gravity[particle] = {field};
    }
  }

 private:
  template <unsigned rows>
  struct Targets {
    Vector3f offset[rows];
    GravityField<float> field[rows];
    bool has_close_pair;
    unsigned few;  ///< The size of a team, with only one row.

    [[nodiscard]] STARLING_DEVICE unsigned team() const { return rows == 1 ? few : team_size; }
    [[nodiscard]] STARLING_DEVICE unsigned team_of(unsigned lane) const {
      return lane >> simt::lowest_one(team());
    }
    [[nodiscard]] STARLING_DEVICE unsigned target_of(unsigned lane, unsigned row) const {
      return row * team_size + (lane & (team() - 1));
    }
  };

  struct Source {
    Body body;
    ParticleType type;
  };

  /// Lists the leaf's active particles in `tile`, and returns how many there are.
  template <class Context>
  STARLING_DEVICE Index find_targets(const Context& context, Tile& tile, Range range) const {
    const Index particle = range.first + minimum(context.lane(), range.count - 1);
    const float inverse_support = gravity.supports.inverse_of(gravity.particles.type[particle]);
    const bool is_target = gravity.particles.is_active(particle) && context.lane() < range.count;
    const std::uint32_t lanes = context.ballot(is_target);
    const Index count = simt::count_ones(lanes);
    context.sync_warp();
    if (is_target) tile.target_place[simt::rank_among(context, lanes)] = context.lane();
    if (context.lane() >= count)
      tile.target_place[context.lane()] = warp_size - 1 - simt::leading_zeros_32(lanes);
    context.sync_warp();
    tile.target_inverse_support[context.lane()] =
        simt::shuffle(context, inverse_support, tile.target_place[context.lane()]);
    return count;
  }

  /// P2P with the leaf itself and the leaves of its list. Lane i gets the field at target i.
  template <unsigned rows, class Context>
  STARLING_DEVICE GravityField<float> p2p(const Context& context, Tile& tile, Index node, Range range,
                                          unsigned few = team_size) const {
    using namespace primitives;
    using namespace simt;
    const TreeArrays& tree = gravity.tree;

    const float own_support = gravity.source_mac[node].support;
    const bool is_sparse = shares_leaves && tree.is_sparse();
    Targets<rows> targets{};
    targets.few = few;
    STARLING_UNROLL
    for (unsigned row = 0; row < rows; ++row) {
      targets.offset[row] =
          tree.body[range.first + tile.target_place[targets.target_of(context.lane(), row)]].offset;
    }

    const unsigned share = context.warp() % warps_per_leaf;
    if (share == warps_per_leaf - 1) {
      const float close = gravity.close_distance(node, 0);
      fill(context, tile, load(context.lane() < range.count ? range.first + context.lane() : no_node), {},
           close);
      add_tile<true>(context, tile, range.count, maximum(own_support, close), targets);
    }

    unsigned turn = 0;
    for (Index chunk = far.lists[node].remaining; chunk != end_of_list;) {
      if (turn++ % (warps_per_leaf / warps_per_chunk) != share / warps_per_chunk) {
        far.pool.read(context, chunk);
        continue;
      }
      const Node centre = gravity.images.facing(tree.node[node], far.pool.image_of(chunk));
      const Index leaf = far.pool.read(context, chunk);
      const bool is_leaf = leaf != no_node;
      const Vector3f shift = is_leaf ? tree.node[leaf].seen_from(centre) : Vector3f{};
      // The particles of a leaf that has coasted move on from where they were when it was fitted.
      const float age = is_sparse && is_leaf ? tree.age_of(leaf) : 0;
      const float close = is_leaf ? gravity.close_distance(node, tree.node[leaf].radius) : 0;
      const float support =
          warp_reduce(context, is_leaf ? maximum(gravity.source_mac[leaf].support, close) : 0, Max{});
      LoadBalancer balancer(context, is_leaf ? tree.particles[leaf] : Range{});

      balancer.skip(context, share % warps_per_chunk);

      // The next tile is on its way from memory while this one is summed.
      Index size = balancer.remaining();
      LoadBalancer::Share taken = balancer.next(context);
      Source source = load(taken.item);
      while (size > 0) {
        if (is_sparse) {
          const float own_age = shuffle(context, age, taken.from_lane);
          if (taken.item != no_node && own_age > 0)
            source.body.offset += own_age * vector_cast<float>(gravity.particles.velocity[taken.item]);
        }
        fill(context, tile, source, shuffle(context, shift, taken.from_lane),
             shuffle(context, close, taken.from_lane));
        const Index filled = minimum(size, warp_size);
        balancer.skip(context, warps_per_chunk - 1);
        size = balancer.remaining();
        taken = balancer.next(context);
        source = load(taken.item);
        add_tile<false>(context, tile, filled, maximum(support, own_support), targets);
      }
    }
    if (context.ballot(targets.has_close_pair) != 0 && context.lane() == 0) list_as_close(node);
    return add_up_teams(context, targets);
  }

  /// Only once, though several warps share the leaf. Nothing waits for a leaf, so its `is_done` is still
  /// zero.
  STARLING_DEVICE void list_as_close(Index leaf) const {
    if (simt::atomic_add(&far.is_done[leaf], 1) == 0)
      far.close_leaves[simt::atomic_add(far.close_count, 1)] = leaf;
  }

  /// For `no_node`, a massless source far away, which pads the tile.
  [[nodiscard]] STARLING_DEVICE Source load(Index particle) const {
    if (particle == no_node) return {{{1e18F, 0, 0}, 0}, ParticleType::gas};
    return {gravity.tree.body[particle], gravity.particles.type[particle]};
  }

  template <class Context>
  STARLING_DEVICE void fill(const Context& context, Tile& tile, const Source& source, const Vector3f& shift,
                            float close) const {
    context.sync_warp();
    tile.close_squared[context.lane()] = close * close;
    tile.body[context.lane()] = {source.body.offset + shift, source.body.mass};
    tile.inverse_support[context.lane()] = gravity.supports.inverse_of(source.type);
    context.sync_warp();
  }

  template <bool is_own_leaf, unsigned rows, class Context>
  STARLING_DEVICE void add_tile(const Context& context, const Tile& tile, Index size, float support,
                                Targets<rows>& targets) const {
    for (Index first = 0; first < size; first += targets.team_of(warp_size)) {
      const Index slot = first + targets.team_of(context.lane());
      const Body source = tile.body[slot];
      Vector3f to_source[rows];
      float r2[rows];
      float nearest = infinity;
      STARLING_UNROLL
      for (unsigned row = 0; row < rows; ++row) {
        to_source[row] = source.offset - targets.offset[row];
        r2[row] = is_own_leaf && slot == tile.target_place[targets.target_of(context.lane(), row)]
                      ? infinity
                      : dot(to_source[row], to_source[row]);
        nearest = row == 0 ? r2[0] : minimum(nearest, r2[row]);
      }
      if (nearest >= support * support) [[likely]] {
        STARLING_UNROLL
        for (unsigned row = 0; row < rows; ++row) {
          add_newtonian(targets.field[row], to_source[row], r2[row], source.mass);
        }
      } else {
        targets.has_close_pair |= nearest < tile.close_squared[slot];
        STARLING_UNROLL
        for (unsigned row = 0; row < rows; ++row) {
          add_softened(targets.field[row], to_source[row], r2[row], source.mass,
                       minimum(tile.target_inverse_support[targets.target_of(context.lane(), row)],
                               tile.inverse_support[slot]));
        }
      }
    }
  }

  template <unsigned rows, class Context>
  STARLING_DEVICE static GravityField<float> add_up_teams(const Context& context,
                                                          const Targets<rows>& targets) {
    GravityField<float> own{};
    STARLING_UNROLL
    for (unsigned row = 0; row < rows; ++row) {
      GravityField<float> sum = targets.field[row];
      for (unsigned distance = targets.team(); distance < warp_size; distance *= 2) {
        sum += simt::shuffle(context, sum, context.lane() ^ distance);
      }
      if (row == context.lane() / team_size) own = sum;
    }
    return own;
  }
};

}  // namespace starling::sim::detail
