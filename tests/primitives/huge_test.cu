// Past 2^31 and 2^32 items, on a card with the memory for it. Results are checked there too.
#include <starling/primitives.hpp>

#include "tests/support/gpu.hpp"

namespace starling::tests {

using namespace primitives;
using Wide = std::uint64_t;
constexpr Wide huge = (Wide{1} << 32U) + 54321;

__host__ __device__ inline std::uint32_t scrambled(Wide index) {
  return static_cast<std::uint32_t>(index * 0x9e3779b97f4a7c15U >> 32U);
}

struct Scramble {
  __host__ __device__ std::uint32_t operator()(Wide index) const { return scrambled(index); }
};

struct ScrambleToByte {
  __host__ __device__ std::uint8_t operator()(Wide index) const { return scrambled(index) >> 24U; }
};

/// How many of the first `size` indices pass a check.
template <class Check>
Wide passing(CudaExecutor& gpu, Wide size, Check check) {
  const Buffer<Wide> total(gpu, 1);
  sum(transform(counting(Wide{0}), check), size, total.data(), Environment(gpu));
  gpu.finish();
  return total.download()[0];
}

void sum_doubles(CudaExecutor& gpu) {
  constexpr Wide size = Wide{1} << 31U;
  const Buffer<double> items(gpu, size + 1);
  gpu.for_each(size, [x = items.data()] __device__(Wide i) { x[i] = static_cast<double>(i); });
  sum(items.data(), size, items.data() + size, Environment(gpu));
  EXPECT_EQ(Readback(gpu, items.data() + size).wait(), 0x1p30 * (0x1p31 - 1));
}

void reduce_and_scan(CudaExecutor& gpu) {
  const Buffer<Wide> sums(gpu, huge);
  const Buffer<Extremum<Wide>> last(gpu, 1);
  const Wide* x = sums.data();
  exclusive_scan(constant(Wide{3}), huge, sums.data(), Wide{5}, Sum{}, Environment(gpu));
  EXPECT_EQ(passing(gpu, huge, [x] __host__ __device__(Wide i) { return x[i] == 5 + 3 * i; }), huge);
  arg_max(x, huge, last.data(), Environment(gpu));
  EXPECT_EQ(last.download()[0].index, huge - 1);
}

/// All but one item in a million is selected, or begins a group, so the outputs pass 2^32 too.
void compact(CudaExecutor& gpu) {
  constexpr Wide period = Wide{1} << 20U;
  constexpr Wide kept = huge - huge / period;
  const Buffer<Wide> output(gpu, kept);
  const Buffer<Wide> count(gpu, 1);
  const Wide* x = output.data();
  const auto skips_each_period = [x] __host__ __device__(Wide i) { return x[i] == i + i / (period - 1); };

  select_if(
      counting(Wide{0}), huge, output.data(), stored(count.data(), kept),
      [] __host__ __device__(Wide i) { return i % period != period - 1; }, Environment(gpu));
  EXPECT_EQ(count.download()[0], kept);
  EXPECT_EQ(passing(gpu, kept, skips_each_period), kept);

  output.clear();
  const auto keys =
      transform(counting(Wide{0}), [] __host__ __device__(Wide i) { return i - (i + 1) / period; });
  reduce_by_key(keys, counting(Wide{0}), huge, discard(), output.data(), stored(count.data(), kept), Min{},
                Environment(gpu));
  EXPECT_EQ(count.download()[0], kept);
  EXPECT_EQ(passing(gpu, kept, skips_each_period), kept);
}

void sort_words(CudaExecutor& gpu) {
  const Buffer<std::uint32_t> sorted(gpu, huge);
  const Buffer<Wide> totals(gpu, 2);
  const std::uint32_t* x = sorted.data();
  const auto keys = transform(counting(Wide{0}), Scramble{});
  sort_keys(keys, huge, sorted.data(), Environment(gpu));
  EXPECT_EQ(passing(gpu, huge - 1, [x] __host__ __device__(Wide i) { return x[i] <= x[i + 1]; }), huge - 1);
  sum(keys, huge, totals.data(), Environment(gpu));
  sum(x, huge, totals.data() + 1, Environment(gpu));
  EXPECT_EQ(totals.download()[0], totals.download()[1]);
}

void sort_indices(CudaExecutor& gpu) {
  const Buffer<Wide> order(gpu, huge);
  const Wide* x = order.data();
  sort_pairs(transform(counting(Wide{0}), ScrambleToByte{}), counting(Wide{0}), huge, discard(), order.data(),
             Environment(gpu));
  const auto rises = [x] __host__ __device__(Wide i) {
    const ScrambleToByte key;
    return x[i] < huge &&
           (i == 0 || key(x[i - 1]) < key(x[i]) || (key(x[i - 1]) == key(x[i]) && x[i - 1] < x[i]));
  };
  EXPECT_EQ(passing(gpu, huge, rises), huge);
}

// nvcc allows no device lambda in a test's own body, which is private.
class HugeOnGpu : public ::testing::Test {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_GPU();
    std::size_t free = 0;
    std::size_t all = 0;
    ASSERT_EQ(cudaMemGetInfo(&free, &all), cudaSuccess);
    if (free < 10 * huge) GTEST_SKIP() << "this needs 40 GiB of free GPU memory";
  }

  static void run(void (*test)(CudaExecutor&)) {
    CudaExecutor gpu;
    test(gpu);
  }
};

TEST_F(HugeOnGpu, SumOfDoublesIsExact) { run(sum_doubles); }
TEST_F(HugeOnGpu, ReduceAndScanReachEveryItem) { run(reduce_and_scan); }
TEST_F(HugeOnGpu, SelectAndReduceByKeyWritePastTwoToThe32) { run(compact); }
TEST_F(HugeOnGpu, KeysAreSorted) { run(sort_words); }
TEST_F(HugeOnGpu, PairsAreSortedStably) { run(sort_indices); }

}  // namespace starling::tests
