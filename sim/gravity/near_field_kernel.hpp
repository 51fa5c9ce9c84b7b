// Finishes each leaf's active particles on the GPU: pairs with nearby leaves, then the leaf's local
// expansion.
//
// A leaf seldom fills a warp, so the lanes form 4 teams of 8. Every team holds all the targets, up to four to
// a lane, and takes every fourth source. At most 7 target places are then wasted, and a source that is read
// from shared memory serves several targets.
//
// In a small system the slowest leaf sets the time, so there all the warps of a block share each leaf's
// sources.
#pragma once

#include "primitives/cooperative/block.hpp"
#include "sim/gravity/far_field_kernel.hpp"

namespace starling::sim::detail {

template <bool shares_leaves>
struct NearFieldKernel {
  static constexpr unsigned warps = 4;
  static constexpr unsigned threads = warps * warp_size;
  static constexpr unsigned blocks_per_multiprocessor = 5;
  static constexpr unsigned team_size = 8;
  static constexpr unsigned teams = warp_size / team_size;

  static constexpr unsigned warps_per_leaf = shares_leaves ? warps : 1;

  struct Tile {
    Body body[warp_size];  ///< Sources, relative to the target leaf's centre.
    float inverse_support[warp_size];
    Index target_place[warp_size];  ///< In the leaf. Spare targets repeat the last.
    float target_inverse_support[warp_size];
  };
  struct Shared {
    Tile of_warp[warps];
    StoredField shares[warps_per_leaf][warp_size];
    Index ticket;
  };

  GravityArrays gravity;
  FarField far;
  Subset leaves;

  template <class Context>
  STARLING_DEVICE void operator()(const Context& context, Shared& shared) const {
    const Index count = leaves.count.value();
    Tile& tile = shared.of_warp[context.warp()];
    for (;;) {
      const Index ticket = shares_leaves ? simt::draw_block_ticket(context, far.near_tickets, shared.ticket)
                                         : simt::draw_warp_ticket(context, far.near_tickets);
      if (ticket >= count) return;
      const Index node = leaves[ticket];
      const Range range = gravity.tree.particles[node];
      const Index targets = find_targets(context, tile, range);
      Field<float> field = targets <= team_size       ? sum_pairs<1>(context, tile, node, range)
                           : targets <= 2 * team_size ? sum_pairs<2>(context, tile, node, range)
                           : targets <= 3 * team_size ? sum_pairs<3>(context, tile, node, range)
                                                      : sum_pairs<4>(context, tile, node, range);
      const Index particle = range.first + tile.target_place[context.lane()];
      add_expansions(context, node, gravity.tree.body[particle].offset,
                     tile.target_inverse_support[context.lane()], field);
      if constexpr (shares_leaves) {
        shared.shares[context.warp()][context.lane()] = {field};
        context.sync_block();
        if (context.warp() > 0) continue;
        for (unsigned warp = 1; warp < warps; ++warp) field += shared.shares[warp][context.lane()];
      }
      if (context.lane() < targets) gravity.field[particle] = {field};
    }
  }

 private:
  template <unsigned rows>
  struct Targets {
    Vector3f offset[rows];
    Field<float> field[rows];
  };

  struct Source {
    Body body;
    ParticleType type;
  };

  template <class Context>
  STARLING_DEVICE static unsigned target_of(const Context& context, unsigned row) {
    return row * team_size + context.lane() % team_size;
  }

  /// Returns how many of the leaf's particles are active.
  template <class Context>
  STARLING_DEVICE Index find_targets(const Context& context, Tile& tile, Range range) const {
    const Index particle = range.first + minimum(context.lane(), range.count - 1);
    const float inverse_support = gravity.supports.inverse_of(gravity.type[particle]);
    const bool is_target = gravity.is_active(particle) && context.lane() < range.count;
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

  /// Returns the field at this lane's own target.
  template <unsigned rows, class Context>
  STARLING_DEVICE Field<float> sum_pairs(const Context& context, Tile& tile, Index node, Range range) const {
    using namespace primitives;
    using namespace simt;
    const TreeArrays& tree = gravity.tree;

    const float own_support = gravity.strength[node].support;
    Targets<rows> targets{};
    STARLING_UNROLL
    for (unsigned row = 0; row < rows; ++row) {
      targets.offset[row] = tree.body[range.first + tile.target_place[target_of(context, row)]].offset;
    }

    const unsigned share = context.warp() % warps_per_leaf;
    if (share == warps_per_leaf - 1) {
      fill(context, tile, load(context.lane() < range.count ? range.first + context.lane() : no_node), {});
      add_tile<true>(context, tile, range.count, own_support, targets);
    }

    for (Index chunk = far.lists[node].remaining; chunk != end_of_list;) {
      const Node centre = gravity.images.facing(tree.node[node], far.pool.image_of(chunk));
      const Index leaf = far.pool.read(context, chunk);
      const bool is_leaf = leaf != no_node;
      const Vector3f shift = is_leaf ? tree.node[leaf].seen_from(centre) : Vector3f{};
      const float support = warp_reduce(context, is_leaf ? gravity.strength[leaf].support : 0, Max{});
      Deal deal(context, is_leaf ? tree.particles[leaf] : Range{});

      deal.skip(context, share);

      // The next tile is on its way from memory while this one is summed.
      Index size = deal.remaining();
      Deal::Hand hand = deal.next(context);
      Source source = load(hand.item);
      while (size > 0) {
        fill(context, tile, source, shuffle(context, shift, hand.from_lane));
        const Index filled = minimum(size, warp_size);
        deal.skip(context, warps_per_leaf - 1);
        size = deal.remaining();
        hand = deal.next(context);
        source = load(hand.item);
        add_tile<false>(context, tile, filled, maximum(support, own_support), targets);
      }
    }
    return add_up_teams(context, targets);
  }

  /// Places past the end hold a massless source far away.
  [[nodiscard]] STARLING_DEVICE Source load(Index particle) const {
    if (particle == no_node) return {{{1e18F, 0, 0}, 0}, ParticleType::gas};
    return {gravity.tree.body[particle], gravity.type[particle]};
  }

  template <class Context>
  STARLING_DEVICE void fill(const Context& context, Tile& tile, const Source& source,
                            const Vector3f& shift) const {
    context.sync_warp();
    tile.body[context.lane()] = {source.body.offset + shift, source.body.mass};
    tile.inverse_support[context.lane()] = gravity.supports.inverse_of(source.type);
    context.sync_warp();
  }

  template <bool is_own_leaf, unsigned rows, class Context>
  STARLING_DEVICE void add_tile(const Context& context, const Tile& tile, Index size, float support,
                                Targets<rows>& targets) const {
    for (Index first = 0; first < size; first += teams) {
      const Index slot = first + context.lane() / team_size;
      const Body source = tile.body[slot];
      Vector3f to_source[rows];
      float r2[rows];
      float nearest = infinity;
      STARLING_UNROLL
      for (unsigned row = 0; row < rows; ++row) {
        to_source[row] = source.offset - targets.offset[row];
        r2[row] = is_own_leaf && slot == tile.target_place[target_of(context, row)]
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
        STARLING_UNROLL
        for (unsigned row = 0; row < rows; ++row) {
          add_softened(
              targets.field[row], to_source[row], r2[row], source.mass,
              minimum(tile.target_inverse_support[target_of(context, row)], tile.inverse_support[slot]));
        }
      }
    }
  }

  template <unsigned rows, class Context>
  STARLING_DEVICE static Field<float> add_up_teams(const Context& context, const Targets<rows>& targets) {
    Field<float> own{};
    STARLING_UNROLL
    for (unsigned row = 0; row < rows; ++row) {
      Field<float> sum = targets.field[row];
      STARLING_UNROLL
      for (unsigned distance = team_size; distance < warp_size; distance *= 2) {
        sum += simt::shuffle(context, sum, context.lane() ^ distance);
      }
      if (row == context.lane() / team_size) own = sum;
    }
    return own;
  }

  template <class Context>
  STARLING_DEVICE void add_expansions(const Context& context, Index index, const Vector3f& offset,
                                      float inverse_support, Field<float>& field) const {
    const StoredLocal local = far.local[index];
    const unsigned share = context.warp() % warps_per_leaf;
    Local<float, 1> at_target =
        share == 0 ? recentred<1>(local, gravity.tree.node[index].radius, offset, 0) : Local<float, 1>{};
    for (Index chunk = far.lists[index].evaluated; chunk != end_of_list;) {
      const Node centre = gravity.images.facing(gravity.tree.node[index], far.pool.image_of(chunk));
      const Index sources = far.pool.read(context, chunk);
      const unsigned size = simt::count_ones(context.ballot(sources != no_node));
      for (unsigned lane = share; lane < size; lane += warps_per_leaf) {
        const Index marked = simt::shuffle(context, sources, lane);
        const Index source = marked & ~softened_mark;
        const Vector3f from_source = centre.seen_from(gravity.tree.node[source]) + offset;
        if (marked != source) {
          gravity.add_cloud(field, source, -from_source, inverse_support);
        } else {
          add_translated<1>(at_target, 0.0F, gravity.multipoles.load(source),
                            gravity.tree.node[source].radius, from_source);
        }
      }
    }
    add_local(field, at_target);
  }
};

}  // namespace starling::sim::detail
