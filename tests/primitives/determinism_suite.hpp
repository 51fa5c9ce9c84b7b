// Floating-point results against the order that the manual defines, written out plainly.
#pragma once

#include <bit>

#include "tests/primitives/harness.hpp"

namespace starling::tests {

SUITE_ON_BACKENDS(SameBits);

template <class T, class Operator>
T pairwise_total(const T* items, std::size_t size, Operator combine) {
  if (size == 1) return items[0];
  const std::size_t left = std::bit_floor(size - 1);
  return combine(pairwise_total(items, left, combine), pairwise_total(items + left, size - left, combine));
}

/// Entry i is what comes before item i, with `start` first.
template <class T, class Operator>
std::vector<T> pairwise_prefixes(const std::vector<T>& items, std::size_t size, T start, Operator combine) {
  std::vector<T> before(size, start);
  for (std::size_t i = 1; i < size; ++i) {
    const std::size_t block = i & -i;
    before[i] = combine(before[i - block], pairwise_total(&items[i - block], block, combine));
  }
  return before;
}

/// A product that a compiler would like to fuse with the sum.
struct Third {
  STARLING_HOST_DEVICE float operator()(float value) const { return value * (1.0F / 3); }
};

TYPED_TEST(SameBits, SumsFollowThePairwiseOrder) {
  const auto env = this->env().template with<Determinism::gpu_to_gpu>();
  for (const Index size : TypeParam::sizes()) {
    if (size == 0) continue;
    auto items = this->template draw_reals<float>(size);
    const auto input = this->upload(items);
    const auto thirds = transform(input.data(), Third{});
    float* totals = this->keep(std::vector<float>(3));
    const auto prefixes = this->upload(std::vector<float>(size));
    const int* offsets = this->keep(std::vector<int>{size > 1 ? 1 : 0, static_cast<int>(size)});
    sum(thirds, this->stored_count(size), totals, env);
    segmented_reduce(thirds, offsets, offsets + 1, 1, totals + 1, 0.0F, Sum{}, env);
    exclusive_scan(thirds, size, prefixes.data(), 0.25F, Sum{}, env);

    std::ranges::transform(items, items.begin(), Third{});
    ASSERT_EQ(this->fetch(totals), pairwise_total(items.data(), size, Sum{})) << size;
    ASSERT_EQ(this->fetch(totals + 1), size == 1 ? items[0] : pairwise_total(&items[1], size - 1, Sum{}))
        << size;
    ASSERT_TRUE(prefixes.download() == pairwise_prefixes(items, size, 0.25F, Sum{})) << size;
  }
}

TYPED_TEST(SameBits, GroupTotalsEqualTheCpusAndRepeatAtEveryLevel) {
  const Index size = this->large();
  const auto items = this->template draw_reals<double>(size);
  const auto input = this->upload(items);
  for (const std::uint64_t length : {3, 1001}) {
    const auto keys = transform(counting(0U), DivideBy{length});
    const auto groups = static_cast<Index>((size + length - 1) / length);
    std::vector<double> expected(groups);
    CpuExecutor cpu;
    Index found = 0;
    reduce_by_key(keys, items.data(), size, discard(), expected.data(), stored(&found, groups), Sum{},
                  Environment<CpuExecutor, DefaultTuning, Determinism::gpu_to_gpu>(cpu));
    EXPECT_NEAR(expected[0], std::accumulate(items.begin(), items.begin() + length, 0.0), 1e-9);

    const auto totals = [&](const auto& env) {
      const Buffer<double> output(*this->executor, groups);
      reduce_by_key(keys, input.data(), size, discard(), output.data(), this->stored_count(groups), Sum{},
                    env);
      return output.download();
    };
    ASSERT_TRUE(totals(this->env().template with<Determinism::gpu_to_gpu>()) == expected);
    const std::vector<double> first = totals(this->env());
    for (int repeat = 0; repeat < 3; ++repeat) ASSERT_TRUE(totals(this->env()) == first);
    EXPECT_NEAR(totals(this->env().template with<Determinism::none>())[0], expected[0], 1e-9);
  }
}

}  // namespace starling::tests
