// Operations of a whole block. Every thread must take part.
#pragma once

#include "primitives/cooperative/warp.hpp"
#include "primitives/core/operators.hpp"

namespace starling::primitives::detail {

/// Takes the block's next tile from an atomic counter. Tiles thus start in order, so a tile can wait for an
/// earlier one without deadlock. This is also a block barrier.
template <class Context>
STARLING_DEVICE Index draw_block_ticket(const Context& context, Index* counter, Index& shared_ticket) {
  context.sync_block();
  if (context.thread() == 0) shared_ticket = atomic_add(counter, 1);
  context.sync_block();
  return shared_ticket;
}

/// Prefetches a range into the L2 cache for the block that will read it later. Only pointers are prefetched.
template <unsigned threads, class Context, class Iterator, class Offset>
STARLING_DEVICE void prefetch(const Context& context, const Iterator& input, Offset first, unsigned size) {
  if constexpr (std::is_pointer_v<Iterator>) {
    constexpr unsigned line = 128;
    const auto* bytes = reinterpret_cast<const char*>(input + first);
    STARLING_DO_NOT_UNROLL
    for (unsigned byte = context.thread() * line; byte < size * sizeof(*input); byte += threads * line)
      context.prefetch(bytes + byte);
  }
}

/// The sum of `value` over all lower threads. Pass a barrier before using `warp_totals` again.
template <class Context, class Integer>
STARLING_DEVICE Integer block_exclusive_sum(const Context& context, Integer value, Integer* warp_totals) {
  const Integer through = warp_inclusive_scan(context, value, Sum{});
  if (context.lane() == warp_size - 1) warp_totals[context.warp()] = through;
  context.sync_block();
  const Integer earlier = context.lane() < context.warp() ? warp_totals[context.lane()] : 0;
  return (sizeof(Integer) == 4 ? context.sum(static_cast<Index>(earlier))
                               : warp_reduce(context, earlier, Sum{})) +
         through - value;
}

}  // namespace starling::primitives::detail
