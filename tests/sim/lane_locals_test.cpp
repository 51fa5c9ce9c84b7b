// The emulator runs the far field with its sums in registers, so those in shared memory have a test of their
// own.
#include "sim/gravity/fmm/lane_locals.hpp"

#include <gtest/gtest.h>

#include "tests/emulator/emulated_executor.hpp"

namespace starling::tests {
namespace {

template <class Locals>
struct AddsTermTimesLane {
  static constexpr unsigned threads = simt::warp_size;
  static constexpr int terms = sim::detail::harmonic_terms(sim::detail::expansion_order);
  using Shared = typename Locals::Shared;

  const sim::detail::StoredLocal* earlier;
  sim::detail::StoredLocal* total;

  void operator()(const EmulatedContext& context, Shared& shared) const {
    Locals locals(shared, context.lane());
    for (int round = 0; round < 2; ++round) {
      locals.change([&](sim::detail::Local<float>& local) {
        for (int term = 0; term < terms; ++term)
          local[term] += static_cast<float>((term + 1) * (context.lane() + 1));
      });
    }
    locals.add_up(context, earlier, *total);
  }
};

template <class Locals>
void expect_each_term_to_add_up() {
  using Kernel = AddsTermTimesLane<Locals>;
  EmulatedExecutor executor;
  sim::detail::StoredLocal once{};
  sim::detail::StoredLocal twice{};
  executor.launch(Kernel{nullptr, &once}, 1);
  executor.launch(Kernel{&once, &twice}, 1);
  for (int term = 0; term < Kernel::terms; ++term) {
    EXPECT_EQ(once[term], static_cast<float>((term + 1) * 32 * 33));
    EXPECT_EQ(twice[term], 2 * once[term]);
  }
}

TEST(LaneLocals, AddUpInRegistersAndInSharedMemory) {
  expect_each_term_to_add_up<sim::detail::LocalsInRegisters>();
  expect_each_term_to_add_up<sim::detail::LocalsInShared>();
}

}  // namespace
}  // namespace starling::tests
