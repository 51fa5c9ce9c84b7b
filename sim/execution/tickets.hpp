// Hands the items of a long job to warps or blocks, in order.
//
// A display's watchdog ends a kernel after as little as two seconds, and the slowest card is some twenty
// times slower than an H100. So a job goes in slices of up to about 40 ms on that, with a launch for each.
#pragma once

#include "primitives/cooperative/block.hpp"

namespace starling::sim::detail {

/// Tests raise it for the emulated executor.
template <class Executor>
inline constexpr Index fewest_slices = 1;

struct Tickets {
  Index* counter;   ///< Zero before the first slice.
  float share = 1;  ///< Of the items: those up to the end of this slice.

  /// Calls visit(item) for those that this warp draws, or its block if that has a `block_ticket`.
  template <class Context, class Visit>
  // NOLINTNEXTLINE(readability-non-const-parameter): the draw writes through it
  STARLING_DEVICE void for_each(const Context& context, Index count, Index* block_ticket,
                                const Visit& visit) const {
    const Index end = share < 1 ? static_cast<Index>(share * static_cast<float>(count)) : count;
    // A ticket cannot be handed back, so the first one past the end is still worked off.
    for (Index ticket = 0; ticket <= end;) {
      ticket = block_ticket != nullptr ? simt::draw_block_ticket(context, counter, *block_ticket)
                                       : simt::draw_warp_ticket(context, counter);
      if (ticket >= count) return;
      visit(ticket);
      context.sync_warp();  // without which the compiler cannot prove that the lanes are together
    }
  }
};

/// For a kernel with `tickets`.
template <class Executor, class Kernel>
void launch_in_slices(Executor& executor, Kernel kernel, std::uint64_t slices, std::uint64_t useful_blocks) {
  slices = simt::at_least(slices, fewest_slices<Executor>);
  for (std::uint64_t slice = 1; slice <= slices; ++slice) {
    kernel.tickets.share = static_cast<float>(slice) / static_cast<float>(slices);
    executor.launch(kernel, useful_blocks);
  }
}

}  // namespace starling::sim::detail
