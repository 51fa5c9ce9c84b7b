// Operations of a whole block. Every thread must take part.
#pragma once

#include "primitives/cooperative/warp.hpp"

namespace starling::primitives {

/// The block's next tile. Tiles start in order, so one may wait for an earlier one. It is also a barrier.
template <class Context>
STARLING_DEVICE Index draw_block_ticket(const Context& context, Index* counter, Index& shared_ticket) {
  context.sync_block();
  if (context.thread() == 0) shared_ticket = atomic_add(counter, 1);
  context.sync_block();
  return shared_ticket;
}

/// Everything that earlier threads hold, combined in order; undefined for thread 0, as no identity is known.
/// A barrier must pass before `warp_totals` is used again.
template <class Context, class T, class Operator>
STARLING_DEVICE T block_exclusive_scan(const Context& context, T value, Operator combine, T* warp_totals) {
  const T through = warp_inclusive_scan(context, value, combine);
  const T before = shuffle(context, through, context.lane() - 1);
  if (context.lane() == warp_size - 1) warp_totals[context.warp()] = through;
  context.sync_block();
  if (context.warp() == 0) return before;
  T earlier = warp_totals[0];
  for (unsigned warp = 1; warp < context.warp(); ++warp) earlier = combine(earlier, warp_totals[warp]);
  return context.lane() == 0 ? earlier : combine(earlier, before);
}

}  // namespace starling::primitives
