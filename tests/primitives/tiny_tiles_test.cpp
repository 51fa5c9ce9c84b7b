// The GPU's kernels under emulation, with tiles so small that short inputs reach every level and fallback.
#include "tests/emulator/emulated_executor.hpp"
#include "tests/primitives/harness.hpp"

namespace starling::tests {

struct TinyTuning : DefaultTuning {
  static constexpr unsigned threads = 64;
  static constexpr unsigned reduce_bytes = 32;
  static constexpr unsigned scan_bytes = 16;
  static constexpr unsigned compact_bytes = 32;
  static constexpr unsigned most_reduce_shares = 7;

  static constexpr unsigned radix_bits = 5;
  static constexpr unsigned radix_threads = 64;
  static constexpr unsigned radix_bytes = 24;
  static constexpr unsigned short_radix_limit = 830;

  static constexpr unsigned deal_threads = 64;
  static constexpr unsigned deal_items = 2;
  static constexpr unsigned sample_gap_bits = 2;
  static constexpr unsigned bucket_sample_bits = 2;
  static constexpr unsigned window_bits = 6;

  static constexpr unsigned counting_sort_bits = 7;
};

struct TinyTiles {
  using Env = Environment<EmulatedExecutor, TinyTuning>;
  static constexpr const char* name = "TinyTiles";
  static std::vector<Index> sizes() {
    return {0, 1, 2, 31, 64, 127, 128, 129, 255, 256, 257, 384, 385, 1025, 9001};
  }
  static std::string skip_reason() { return {}; }
};
using Backends = ::testing::Types<TinyTiles>;

TEST(LookBack, ReachesItsThirdLevel) {
  EmulatedExecutor executor;
  std::vector<Index> sums(256 * 1060);
  exclusive_scan(constant(1U), static_cast<Index>(sums.size()), sums.data(), 0U, Sum{},
                 TinyTiles::Env(executor));
  for (Index place = 0; place < sums.size(); ++place) ASSERT_EQ(sums[place], place);
}

namespace {

/// The sum of `count` items that are all `value`, by a scan on the executor's own board.
Index scanned_total(EmulatedExecutor& executor, Index value, Index count) {
  std::vector<Index> sums(count);
  inclusive_scan(constant(value), count, sums.data(), Sum{}, TinyTiles::Env(executor));
  return sums.back();
}

}  // namespace

TEST(LookBack, TakesNoTotalOfAnEarlierLaunch) {
  EmulatedExecutor executor;
  std::uint64_t& counter = executor.standing_words()[0];
  const std::uint64_t first_launch = (std::uint64_t{1} << 32U) - 3;  // so that the numbers wrap
  counter = first_launch << 32U;
  Index launches = 0;
  for (const Index count : {5000U, 1U, 1280U, 5000U, 1281U, 256U, 4000U}) {
    ++launches;
    EXPECT_EQ(scanned_total(executor, launches, count), launches * count);
    EXPECT_EQ(counter, (first_launch + launches) << 32U);
  }
}

TEST(LookBack, ForgetsATagBeforeItComesRoundAgain) {
  EmulatedExecutor executor;
  const std::span<std::uint64_t> memory = executor.standing_words();
  ASSERT_EQ(scanned_total(executor, 1, 8000), 8000U);
  for (std::size_t launch = 0; launch < memory.size(); ++launch) ASSERT_EQ(scanned_total(executor, 2, 1), 2U);
  memory[0] = 0;  // as after 2^32 launches
  EXPECT_EQ(scanned_total(executor, 3, 8000), 24000U);
}

TEST(Pool, StopsAllocatingOnceWarm) {
  EmulatedExecutor executor;
  const TinyTiles::Env env(executor);
  std::vector<Index> output(2000);
  const auto chain = [&](Index count) {
    sum(constant(1U), count, output.data(), env);
    exclusive_scan(constant(1U), count, output.data(), 0U, Sum{}, env);
  };
  chain(2000);
  const unsigned allocations = executor.allocations;
  for (const Index count : {5, 2000, 1000}) chain(count);
  EXPECT_EQ(executor.allocations, allocations);
  EXPECT_EQ(executor.waits, 0U);
}

}  // namespace starling::tests

#include "tests/primitives/suites.hpp"
