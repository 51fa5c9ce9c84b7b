// The emulator is only worth having if it catches broken kernels, so these kernels are broken on purpose.
#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include "primitives/cooperative/warp.hpp"
#include "primitives/core/operators.hpp"
#include "tests/emulator/scheduler.hpp"

namespace starling::tests {
namespace {

constexpr unsigned threads = 64;

/// Each thread reads what its partner wrote to shared memory. Returns how many read something else.
template <class Barrier>
int stale_reads(unsigned partner_distance, Barrier barrier) {
  int stale = 0;
  const auto body = [&](const EmulatedContext& context, void* shared) {
    auto* words = static_cast<unsigned*>(shared);
    const unsigned partner = context.thread() ^ partner_distance;
    words[context.thread()] = context.thread();
    barrier(context);
    stale += words[partner] != partner ? 1 : 0;
  };
  run_grid({4, threads, threads * sizeof(unsigned), body}, 1);
  return stale;
}

TEST(Emulator, MissingBlockBarrierShows) {
  EXPECT_EQ(stale_reads(32, [](const auto& context) { context.sync_block(); }), 0);
  EXPECT_GT(stale_reads(32, [](const auto& context) { context.sync_warp(); }), 0);
}

TEST(Emulator, MissingWarpBarrierShows) {
  EXPECT_EQ(stale_reads(1, [](const auto& context) { context.sync_warp(); }), 0);
  EXPECT_GT(stale_reads(1, [](const auto&) {}), 0);
}

TEST(Emulator, DivergentBarrierIsAFault) {
  const auto one_warp = [](const EmulatedContext& context, void*) {
    if (context.warp() == 0) context.sync_block();
  };
  const auto some_lanes = [](const EmulatedContext& context, void*) {
    if (context.lane() < 7) context.sync_warp();
  };
  EXPECT_THROW(run_grid({1, threads, 0, one_warp}, 1), KernelFault);
  EXPECT_THROW(run_grid({1, threads, 0, some_lanes}, 1), KernelFault);
}

TEST(Emulator, WaitingForABlockThatIsNotResidentIsADeadlock) {
  unsigned arrived = 0;
  const auto grid_barrier = [&](const EmulatedContext& context, void*) {
    if (context.thread() == 0) ++arrived;
    while (arrived < context.blocks()) context.pause();
  };
  EXPECT_THROW(run_grid({8, threads, 0, grid_barrier}, 1), KernelFault);
}

TEST(Emulator, WarpOperationsSeeAllLanes) {
  const auto body = [](const EmulatedContext& context, void*) {
    const unsigned lane = context.lane();
    EXPECT_EQ(context.ballot(lane % 2 == 1), 0xaaaaaaaaU);
    EXPECT_EQ(context.merge_bits(1U << (lane / 8)), 0xfU);
    EXPECT_EQ(simt::shuffle(context, lane * 0.5, lane - 1), (lane + 31) % 32 * 0.5);
    EXPECT_EQ(simt::warp_inclusive_scan(context, lane, primitives::Sum{}), lane * (lane + 1) / 2);
    EXPECT_EQ(simt::match_digit<3>(context, lane / 4), 0xfU << (lane / 4 * 4));
  };
  run_grid({2, threads, 0, body}, 1);
}

TEST(Emulator, SeedFixesTheSchedule) {
  const auto schedule = [](std::uint64_t seed) {
    std::vector<unsigned> order;
    const auto body = [&](const EmulatedContext& context, void*) {
      order.push_back(context.block() * threads + context.thread());
    };
    run_grid({4, threads, 0, body}, seed);
    return order;
  };
  EXPECT_EQ(schedule(1), schedule(1));
  EXPECT_NE(schedule(1), schedule(2));
}

}  // namespace
}  // namespace starling::tests
