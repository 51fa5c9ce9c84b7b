// The primitives against the standard library. One suite, run on every executor. A `Backend` gives `Env`,
// the `sizes()` to try, and `skip_reason()`, which is empty where it can run.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <memory>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "primitives/core/operators.hpp"
#include "primitives/executor/readback.hpp"
#include "primitives/reduce/reduce.hpp"
#include "primitives/scan/reduce_by_key.hpp"
#include "primitives/scan/scan.hpp"
#include "primitives/sort/sort.hpp"

namespace starling::tests {

using primitives::Buffer;
using primitives::Count;
using primitives::counting;

/// x -> scale x + shift. Composing these is associative and does not commute.
struct Affine {
  std::uint32_t scale;
  std::uint32_t shift;
  bool operator==(const Affine&) const = default;
};

struct Compose {
  STARLING_HOST_DEVICE Affine operator()(const Affine& a, const Affine& b) const {
    return {a.scale * b.scale, a.shift * b.scale + b.shift};
  }
};

struct DivideBy {
  Index divisor;
  STARLING_HOST_DEVICE Index operator()(Index value) const { return value / divisor; }
};

template <class Backend>
class Algorithms : public ::testing::Test {
 protected:
  using Env = typename Backend::Env;
  static constexpr Index slack = 700;  ///< Capacity beyond the count, which must stay untouched.

  void SetUp() override {
    if (const std::string reason = Backend::skip_reason(); !reason.empty()) GTEST_SKIP() << reason;
    executor = std::make_unique<typename Env::Executor>();
    env = std::make_unique<Env>(*executor);
  }

  template <class T>
  Buffer<T> upload(const std::vector<T>& host) {
    return {*executor, host};
  }

  Count stored_count(Index size) {
    counts_.push_back(upload(std::vector{size}));
    return {counts_.back().data(), size + slack};
  }

  template <class Make>
  auto draw(Index size, Make make) {
    std::vector<decltype(make(random()))> items(size);
    for (auto& item : items) item = make(random());
    return items;
  }

  std::vector<Affine> draw_maps(Index size) {
    return draw(size, [](std::uint64_t bits) {
      return Affine{static_cast<std::uint32_t>(bits) | 1U, static_cast<std::uint32_t>(bits >> 32U)};
    });
  }

  template <class Key>
  void expect_stable_sort(const std::vector<Key>& keys, unsigned bits) {
    const auto size = static_cast<Index>(keys.size() - slack);
    const auto low_bits = [&](Index item) { return std::uint64_t{keys[item]} << (64 - bits); };
    std::vector<Index> order(keys.size());
    std::iota(order.begin(), order.end(), 0);
    const auto input = upload(keys);
    const auto sorted_keys = upload(keys);
    const auto sorted_order = upload(order);
    primitives::sort_pairs(input.data(), counting<Index>(0), stored_count(size), sorted_keys.data(),
                           sorted_order.data(), bits, *env);

    std::stable_sort(order.begin(), order.begin() + size,
                     [&](Index a, Index b) { return low_bits(a) < low_bits(b); });
    std::vector<Key> expected(keys.size());
    std::ranges::transform(order, expected.begin(), [&](Index item) { return keys[item]; });
    ASSERT_TRUE(sorted_order.download() == order) << size << " items, " << bits << " bits";
    ASSERT_TRUE(sorted_keys.download() == expected) << size << " items, " << bits << " bits";
  }

  std::mt19937_64 random{2718};
  std::unique_ptr<typename Env::Executor> executor;
  std::unique_ptr<Env> env;

 private:
  std::vector<Buffer<Index>> counts_;
};

TYPED_TEST_SUITE_P(Algorithms);

TYPED_TEST_P(Algorithms, ReduceMatchesAccumulate) {
  for (const Index size : TypeParam::sizes()) {
    const auto items = this->draw(size + this->slack, [](std::uint64_t bits) { return bits; });
    const auto input = this->upload(items);
    const auto results = this->upload(std::vector<std::uint64_t>(2, 7));
    const std::uint64_t largest = ~std::uint64_t{0};
    primitives::reduce(input.data(), this->stored_count(size), results.data(), std::uint64_t{0},
                       primitives::Sum{}, *this->env);
    primitives::reduce(input.data(), size, results.data() + 1, largest, primitives::Min{}, *this->env);
    const auto end = items.begin() + size;
    const std::vector expected{std::accumulate(items.begin(), end, std::uint64_t{0}),
                               std::accumulate(items.begin(), end, largest, primitives::Min{})};
    ASSERT_EQ(results.download(), expected) << size << " items";
  }
}

TYPED_TEST_P(Algorithms, ScansKeepTheOrderOfOperands) {
  for (const Index size : TypeParam::sizes()) {
    const auto items = this->draw_maps(size + this->slack);
    const auto in_place = this->upload(items);
    const auto exclusive = this->upload(items);
    const Count count = this->stored_count(size);
    primitives::exclusive_scan(in_place.data(), count, exclusive.data(), Affine{3, 5}, Compose{}, *this->env);
    primitives::inclusive_scan(in_place.data(), count, in_place.data(), Compose{}, *this->env);

    auto expected = items;
    std::exclusive_scan(items.begin(), items.begin() + size, expected.begin(), Affine{3, 5}, Compose{});
    ASSERT_TRUE(exclusive.download() == expected) << size << " items";
    std::partial_sum(items.begin(), items.begin() + size, expected.begin(), Compose{});
    ASSERT_TRUE(in_place.download() == expected) << size << " items";
  }
}

TYPED_TEST_P(Algorithms, FloatingPointSumsRepeat) {
  const Index size = TypeParam::sizes().back();
  const auto input =
      this->upload(this->draw(size, [](std::uint64_t bits) { return 1 / (1.0F + bits % 999); }));
  const auto sums = [&] {
    const Buffer<float> output(*this->executor, size + 1);
    primitives::inclusive_scan(input.data(), size, output.data(), primitives::Sum{}, *this->env);
    primitives::reduce(input.data(), size, output.data() + size, 0.0F, primitives::Sum{}, *this->env);
    return output.download();
  };
  const std::vector<float> first = sums();
  EXPECT_NEAR(first[size - 1] / first[size], 1, 1e-4);
  for (int repeat = 0; repeat < 4; ++repeat) ASSERT_TRUE(sums() == first);
}

TYPED_TEST_P(Algorithms, ReduceByKeyMatchesASerialLoop) {
  for (const Index size : TypeParam::sizes()) {
    for (const std::uint64_t mean_run : {1, 5, 3000}) {
      Index key = 0;  // keys come back, and only neighbours may merge
      const auto keys = this->draw(
          size + this->slack, [&](std::uint64_t bits) { return (key += bits % mean_run == 0 ? 1 : 0) % 3; });
      const auto values = this->draw_maps(size + this->slack);
      auto expected_keys = keys;
      auto expected_totals = values;
      Index runs = 0;
      for (Index item = 0; item < size; ++item) {
        if (item == 0 || keys[item] != keys[item - 1]) {
          expected_keys[runs] = keys[item];
          expected_totals[runs++] = values[item];
        } else {
          expected_totals[runs - 1] = Compose{}(expected_totals[runs - 1], values[item]);
        }
      }

      const auto key_input = this->upload(keys);
      const auto value_input = this->upload(values);
      const auto run_keys = this->upload(keys);
      const auto run_totals = this->upload(values);
      const auto run_count = this->upload(std::vector<Index>{99});
      primitives::reduce_by_key(key_input.data(), value_input.data(), this->stored_count(size),
                                run_keys.data(), run_totals.data(), {run_count.data(), size}, Compose{},
                                *this->env);
      ASSERT_EQ(run_count.download()[0], runs) << size << " items";
      ASSERT_TRUE(run_keys.download() == expected_keys) << size << " items";
      ASSERT_TRUE(run_totals.download() == expected_totals) << size << " items";
    }
  }
}

TYPED_TEST_P(Algorithms, ReduceByKeyCountsButDoesNotWritePastItsCapacity) {
  const auto firsts = this->upload(std::vector<Index>(6, 99));
  const Buffer<Index> runs(*this->executor, 1);
  primitives::reduce_by_key(primitives::transform(counting<Index>(0), DivideBy{10}), counting<Index>(0), 5000,
                            primitives::Discard{}, firsts.data(), {runs.data(), 4}, primitives::Min{},
                            *this->env);
  EXPECT_EQ(runs.download()[0], 500U);
  EXPECT_EQ(firsts.download(), (std::vector<Index>{0, 10, 20, 30, 99, 99}));
}

TYPED_TEST_P(Algorithms, OneCountFeedsTheNextAndIsReadBackLater) {
  constexpr Index size = 5000;
  const Buffer<Index> firsts(*this->executor, size);
  const Buffer<Index> results(*this->executor, 2);
  const primitives::CountOutput runs{results.data(), size};
  primitives::Readback<Index> first_count(*this->executor);
  primitives::Readback<Index> second_count(*this->executor);
  primitives::Readback<Index> sum(*this->executor);
  for (const Index divisor : {100, 1000}) {
    primitives::reduce_by_key(primitives::transform(counting<Index>(0), DivideBy{divisor}),
                              counting<Index>(0), size, primitives::Discard{}, firsts.data(), runs,
                              primitives::Min{}, *this->env);
    (divisor == 100 ? first_count : second_count).request(runs.stored);
  }
  primitives::reduce(firsts.data(), runs, results.data() + 1, Index{0}, primitives::Sum{}, *this->env);
  sum.request(results.data() + 1);
  EXPECT_EQ(sum.wait(), 1000U + 2000 + 3000 + 4000);
  EXPECT_TRUE(first_count.arrived());
  EXPECT_EQ(first_count.wait(), 50U);
  EXPECT_EQ(second_count.wait(), 5U);
}

TYPED_TEST_P(Algorithms, SortMatchesStableSort) {
  for (const Index size : TypeParam::sizes()) {
    this->expect_stable_sort(this->draw(size + this->slack, [](std::uint64_t bits) { return bits; }), 63);
  }
}

TYPED_TEST_P(Algorithms, SortIsStableOnSkewedKeysAndAnyBitRange) {
  const Index size = TypeParam::sizes().back() / 3 + this->slack;
  const auto few_ones = [&](std::uint64_t bits) {
    return bits & this->random() & this->random() & this->random();
  };
  this->expect_stable_sort(this->draw(size, few_ones), 64);
  this->expect_stable_sort(std::vector(size, ~std::uint64_t{0}), 20);
  this->expect_stable_sort(
      this->draw(size, [](std::uint64_t bits) { return static_cast<std::uint8_t>(bits); }), 5);
  for (const unsigned bits : {1, 8, 9, 17}) {
    this->expect_stable_sort(this->draw(size, [](std::uint64_t word) { return static_cast<Index>(word); }),
                             bits);
  }
}

REGISTER_TYPED_TEST_SUITE_P(Algorithms, ReduceMatchesAccumulate, ScansKeepTheOrderOfOperands,
                            FloatingPointSumsRepeat, ReduceByKeyMatchesASerialLoop,
                            ReduceByKeyCountsButDoesNotWritePastItsCapacity,
                            OneCountFeedsTheNextAndIsReadBackLater, SortMatchesStableSort,
                            SortIsStableOnSkewedKeysAndAnyBitRange);

}  // namespace starling::tests
