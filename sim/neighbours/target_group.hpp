// The targets of one leaf in the lanes of a warp. With 16 or fewer, as in most substeps and in the last
// rounds of an iteration, the lanes form teams. Each holds all the targets, and takes every n-th source.
#pragma once

#include "sim/neighbours/neighbourhood.hpp"
#include "sim/neighbours/smoothing_kernel.hpp"
#include "sim/tree/warp_walk.hpp"

namespace starling::sim::detail {

template <class Pass>
struct TargetGroup {
  using Target = typename Pass::template Target<float>;
  using Sum = typename Pass::template Sum<float>;

  Neighbourhood<Pass::is_symmetric> around;
  float shortest_step;
  unsigned targets;
  unsigned team_size;
  // This lane's own.
  std::uint32_t share;  ///< Its team's bits of each word of sources.
  Index particle;
  Target target;
  typename Pass::Iteration iteration;
  Sum sum;

  /// Moves the targets of these lanes to the first lanes of each team. `scratch` is room in shared memory.
  template <class Context>
  // NOLINTNEXTLINE(readability-non-const-parameter): it is written through
  STARLING_DEVICE void form(const Context& context, std::uint32_t lanes, std::uint8_t* scratch) {
    targets = simt::count_ones(lanes);
    const unsigned team_bits = simt::bits_to_number(targets);
    team_size = 1U << team_bits;
    share = 1U << (context.lane() >> team_bits);
    for (unsigned width = warp_size >> team_bits; width < warp_size; width *= 2) share |= share << width;

    context.sync_warp();
    if ((lanes >> context.lane() & 1U) != 0) scratch[simt::rank_among(context, lanes)] = context.lane();
    context.sync_warp();
    const unsigned from_lane = scratch[minimum(place_in_team(context), targets - 1)];
    particle = simt::shuffle(context, particle, from_lane);
    target = simt::shuffle(context, target, from_lane);
    if constexpr (!std::is_empty_v<typename Pass::Iteration>)
      iteration = simt::shuffle(context, iteration, from_lane);
    around = {box_around(context, target.offset),
              simt::warp_reduce(context, target.reach_squared, primitives::Max{})};
    sum = {};
  }

  template <class Context>
  [[nodiscard]] STARLING_DEVICE unsigned place_in_team(const Context& context) const {
    return context.lane() & (team_size - 1);
  }

  /// Whether this lane's node is in reach of any one target.
  template <class Context>
  STARLING_DEVICE bool any_touches(const Context& context, const NeighbourSearch& search, Index node,
                                   const Vector3f& shift, float blur, bool may_lag) const {
    bool touches = false;
    STARLING_DO_NOT_UNROLL
    for (unsigned lane = 0; lane < targets; ++lane) {
      const decltype(around) one{{simt::shuffle(context, target.offset, lane), {}},
                                 simt::shuffle(context, target.reach_squared, lane)};
      touches |= one.touches(search, node, shift, blur, may_lag);
    }
    return touches;
  }

  template <class Tile>
  STARLING_DEVICE void add(const Pass& pass, const Tile& tile, typename Tile::Mask mask) {
    with_shape(pass.shape(), [&](auto shape) STARLING_INLINE_LAMBDA {
      while (!mask.empty()) {
        const Index slot = mask.take();
        pass.add(shape, sum, target, tile.place(slot), tile.source(slot));
      }
    });
  }

  /// The first team gets the whole sums.
  template <class Context>
  STARLING_DEVICE void merge_teams(const Context& context) {
    for (unsigned distance = team_size; distance < warp_size; distance *= 2)
      sum = Pass::merged(sum, simt::shuffle(context, sum, context.lane() ^ distance));
  }
};

}  // namespace starling::sim::detail
