// Finishes each leaf's particles on the GPU: pairs with nearby leaves, then the leaf's local expansion.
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

  /// Sources, relative to the target leaf's centre.
  struct Tile {
    Body body[warp_size];
    ParticleType type[warp_size];
  };
  struct Shared {
    Tile of_warp[warps];
    StoredField shares[warps_per_leaf][warp_size];
    Index ticket;
  };

  GravityArrays gravity;
  FarField far;
  Index* tickets;

  template <class Context>
  STARLING_DEVICE void operator()(const Context& context, Shared& shared) const {
    const Index leaves = gravity.tree.leaves().value();
    Tile& tile = shared.of_warp[context.warp()];
    for (;;) {
      const Index leaf = shares_leaves ? simt::draw_block_ticket(context, tickets, shared.ticket)
                                       : simt::draw_warp_ticket(context, tickets);
      if (leaf >= leaves) return;
      const Index node = gravity.tree.leaf_node[leaf];
      const Range targets = gravity.tree.particles[node];
      Field<float> field = targets.count <= team_size       ? sum_pairs<1>(context, tile, node, targets)
                           : targets.count <= 2 * team_size ? sum_pairs<2>(context, tile, node, targets)
                           : targets.count <= 3 * team_size ? sum_pairs<3>(context, tile, node, targets)
                                                            : sum_pairs<4>(context, tile, node, targets);
      const Index particle = targets.first + minimum(context.lane(), targets.count - 1);
      add_expansions(context, node, gravity.tree.body[particle].offset, field);
      if constexpr (shares_leaves) {
        shared.shares[context.warp()][context.lane()] = {field};
        context.sync_block();
        if (context.warp() > 0) continue;
        for (unsigned warp = 1; warp < warps; ++warp) {
          const StoredField other = shared.shares[warp][context.lane()];
          field = {field.acceleration + other.acceleration, field.potential + other.potential};
        }
      }
      if (context.lane() < targets.count) gravity.field[particle] = {field};
    }
  }

 private:
  template <unsigned rows>
  struct Targets {
    Range range;
    Vector3f offset[rows];
    Field<float> field[rows];

    /// Spare places repeat the last target.
    template <class Context>
    [[nodiscard]] STARLING_DEVICE Index place(const Context& context, unsigned row) const {
      return minimum(row * team_size + context.lane() % team_size, range.count - 1);
    }
  };

  struct Source {
    Body body;
    ParticleType type;
  };

  /// Returns the field at this lane's own target.
  template <unsigned rows, class Context>
  STARLING_DEVICE Field<float> sum_pairs(const Context& context, Tile& tile, Index node, Range range) const {
    using namespace primitives;
    using namespace simt;
    const TreeArrays& tree = gravity.tree;
    const Node centre = tree.node[node];
    const float own_support = gravity.strength[node].support;
    Targets<rows> targets{range, {}, {}};
    STARLING_UNROLL
    for (unsigned row = 0; row < rows; ++row) {
      targets.offset[row] = tree.body[range.first + targets.place(context, row)].offset;
    }

    const unsigned share = context.warp() % warps_per_leaf;
    if (share == warps_per_leaf - 1) {
      fill(context, tile, load(context.lane() < range.count ? range.first + context.lane() : no_node), {});
      add_tile<true>(context, tile, range.count, own_support, targets);
    }

    for (Index chunk = far.lists[node].remaining; chunk != end_of_list;) {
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
  STARLING_DEVICE static void fill(const Context& context, Tile& tile, const Source& source,
                                   const Vector3f& shift) {
    context.sync_warp();
    tile.body[context.lane()] = {source.body.offset + shift, source.body.mass};
    tile.type[context.lane()] = source.type;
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
        r2[row] = is_own_leaf && slot == targets.place(context, row) ? infinity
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
          const ParticleType type = gravity.type[targets.range.first + targets.place(context, row)];
          add_softened(
              targets.field[row], to_source[row], r2[row], source.mass,
              minimum(gravity.supports.inverse_of(type), gravity.supports.inverse_of(tile.type[slot])));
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
        const Field<float> other = simt::shuffle(context, sum, context.lane() ^ distance);
        sum = {sum.acceleration + other.acceleration, sum.potential + other.potential};
      }
      if (row == context.lane() / team_size) own = sum;
    }
    return own;
  }

  template <class Context>
  STARLING_DEVICE void add_expansions(const Context& context, Index index, const Vector3f& offset,
                                      Field<float>& field) const {
    const Node node = gravity.tree.node[index];
    const StoredLocal local = far.local[index];
    const unsigned share = context.warp() % warps_per_leaf;
    Local<float, 1> at_target = share == 0 ? recentred<1>(local, node.radius, offset, 0) : Local<float, 1>{};
    for (Index chunk = far.lists[index].evaluated; chunk != end_of_list;) {
      const Index sources = far.pool.read(context, chunk);
      const unsigned size = simt::count_ones(context.ballot(sources != no_node));
      for (unsigned lane = share; lane < size; lane += warps_per_leaf) {
        const Index source = simt::shuffle(context, sources, lane);
        add_translated<1>(at_target, 0.0F, gravity.multipoles.load(source), gravity.tree.node[source].radius,
                          node.seen_from(gravity.tree.node[source]) + offset);
      }
    }
    add_local(field, at_target);
  }
};

}  // namespace starling::sim::detail
