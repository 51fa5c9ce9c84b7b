// Sorts against std::stable_sort.
#pragma once

#include <compare>
#include <cstring>

#include "tests/primitives/harness.hpp"

namespace starling::tests {

template <class Key>
bool sorts_before(Key a, Key b, const SortOrder& order) {
  if (order.descending) std::swap(a, b);
  if constexpr (std::is_unsigned_v<Key>) {
    const auto bits = [&](std::uint64_t key) {
      const unsigned end = std::min(order.end_bit, 64U);
      return order.begin_bit == end ? 0 : key << (64 - end) >> (64 - end + order.begin_bit);
    };
    return bits(a) < bits(b);
  } else if constexpr (std::is_integral_v<Key>) {
    return a < b;
  } else {
    // IEEE 754's total order, for one payload of NaN.
    const auto rank = [](Key x) {
      return std::tuple(!std::signbit(x), std::isnan(x) ? std::copysign(1, x) : 0, std::isnan(x) ? 0 : x);
    };
    return rank(a) < rank(b);
  }
}

template <class Backend>
class Sort : public Harness<Backend> {
 public:
  /// Sorts all but the slack.
  template <class Value = Index, class Key>
  void expect_stable(const std::vector<Key>& keys, const SortOrder& order = {}) {
    const auto size = static_cast<Index>(keys.size() - this->slack);
    check<Value>(
        keys, {0}, {static_cast<int>(size)}, order, [&](const Key* input, Key* sorted, Value* values) {
          sort_pairs(input, counting(Value{0}), this->stored_count(size), sorted, values, this->env(), order);
        });
  }

  template <class Value, class Key, class Call>
  void check(const std::vector<Key>& keys, const std::vector<int>& begins, const std::vector<int>& ends,
             const SortOrder& order, const Call& call) {
    std::vector<Value> places(keys.size());
    std::iota(places.begin(), places.end(), 0);
    const auto input = this->upload(keys);
    const auto sorted = this->upload(keys);
    const auto sorted_places = this->upload(places);
    call(input.data(), sorted.data(), sorted_places.data());

    for (std::size_t s = 0; s < begins.size(); ++s) {
      std::stable_sort(&places[begins[s]], &places[std::max(begins[s], ends[s])],
                       [&](Value a, Value b) { return sorts_before(keys[a], keys[b], order); });
    }
    std::vector<Key> expected(keys.size());
    std::ranges::transform(places, expected.begin(), [&](Value place) { return keys[place]; });
    SCOPED_TRACE(::testing::Message() << keys.size() - this->slack << " keys of " << sizeof(Key)
                                      << " bytes, bits " << order.begin_bit << " to " << order.end_bit);
    ASSERT_TRUE(sorted_places.download() == places);
    ASSERT_EQ(std::memcmp(sorted.download().data(), expected.data(), sorted.bytes()), 0);
  }

  template <class Real>
  std::vector<Real> draw_reals_with_oddities(Index size) {
    using Limits = std::numeric_limits<Real>;
    const Real oddities[] = {0, Limits::denorm_min(), Limits::max(), Limits::infinity(), Limits::quiet_NaN()};
    auto keys = this->template draw_reals<Real>(size);
    for (std::size_t item = 0; item < keys.size(); item += 7)
      keys[item] = std::copysign(oddities[item % 5], keys[item]);
    return keys;
  }

  static Index medium() { return Sort::large() / 3; }
};
TYPED_TEST_SUITE(Sort, Backends, BackendName);

TYPED_TEST(Sort, MatchesStableSortAtEverySize) {
  for (const Index size : TypeParam::sizes()) {
    this->expect_stable(this->template draw<std::uint64_t>(size), {.end_bit = 63});
    this->expect_stable(this->template draw<Index>(size));
  }
}

TYPED_TEST(Sort, IsStableOnSkewedAndOrderedKeys) {
  const auto shaped = [&](auto shape) {
    std::uint64_t item = 0;
    return this->draw(this->large(),
                      [&](std::uint64_t bits) -> std::uint64_t { return shape(bits, item++); });
  };
  const auto keys = {
      shaped([](auto bits, auto) { return bits >> (bits % 64); }),
      shaped([](auto bits, auto) { return bits % 3 << 62U; }),
      shaped([](auto, auto) { return ~std::uint64_t{0}; }),
      shaped([](auto, auto item) { return item << 20U; }),
      shaped([](auto, auto item) { return ~item; }),
      shaped([](auto, auto item) { return item % 64; }),
      shaped([&](auto bits, auto item) {
        return bits % 16 == 0 ? bits / 16 % this->large() : item + bits % 30;
      }),
  };
  for (const auto& shape : keys) this->expect_stable(shape);
  for (const Index key : {0U, ~0U}) this->expect_stable(std::vector(this->medium() + this->slack, key));
}

TYPED_TEST(Sort, TakesAnyBitRangeInEitherDirection) {
  const auto keys = this->template draw<std::uint64_t>(this->medium());
  for (const SortOrder order :
       {SortOrder{0, 0}, {64, 64}, {0, 1}, {3, 11, true}, {55, 64}, {7, 24, true}, {20, 53, true}}) {
    this->expect_stable(keys, order);
  }
  EXPECT_THROW(this->expect_stable(keys, {0, 65}), std::invalid_argument);
  EXPECT_THROW(this->expect_stable(keys, {9, 8}), std::invalid_argument);
}

TYPED_TEST(Sort, OrdersSignedAndFloatingPointKeys) {
  for (const bool descending : {false, true}) {
    const SortOrder order{.descending = descending};
    this->expect_stable(this->template draw<std::int8_t>(this->medium()), order);
    this->expect_stable(this->template draw_reals_with_oddities<float>(this->medium()), order);
    this->template expect_stable<std::uint64_t>(
        this->template draw_reals_with_oddities<double>(this->medium()), order);
  }
}

TYPED_TEST(Sort, KeysAloneMatchSort) {
  auto keys = this->template draw<std::int64_t>(this->medium());
  const auto input = this->upload(keys);
  const auto sorted = this->upload(keys);
  for (const unsigned begin_bit : {0, 40}) {
    sort_keys(input.data(), keys.size(), sorted.data(), this->env(), {.begin_bit = begin_bit});
    auto expected = keys;
    std::ranges::stable_sort(expected, {}, [&](std::int64_t key) { return key >> begin_bit; });
    ASSERT_TRUE(sorted.download() == expected) << begin_bit;
  }
}

TYPED_TEST(Sort, SegmentsAreSortedAndGapsLeftAloneWithAnyGuarantee) {
  const Index size = std::min(this->medium(), 100'000U);
  const auto keys = this->draw(size, [](std::uint64_t bits) { return static_cast<Index>(bits % 200); });
  const SortOrder order{1, 8, true};
  for (const auto& [largest, promised] :
       {std::pair<Index, std::uint64_t>{5, 5}, {256, 256}, {40, -1}, {size / 2, -1}}) {
    const auto [begins, ends] = this->draw_segments(size, largest);
    const auto segments = this->stored_count(begins.size());
    const int* first = this->keep(begins);
    const int* last = this->keep(ends);
    const auto env = this->env().with(LargestSegment{promised});
    this->template check<Index>(keys, begins, ends, order,
                                [&](const Index* input, Index* sorted, Index* places) {
                                  segmented_sort_pairs(input, counting(0U), this->stored_count(size), first,
                                                       last, segments, sorted, places, env, order);
                                });
  }
}

TYPED_TEST(Sort, SegmentsOfKeysAloneAreSorted) {
  std::vector<Index> keys = this->template draw<Index>(200);
  const int* offsets = this->keep(std::vector{0, 7, 7, 200});
  const Index* input = this->keep(keys);
  const auto sorted = this->upload(keys);
  segmented_sort_keys(input, 200U, offsets, offsets + 1, 3, sorted.data(), this->env());
  std::sort(keys.begin(), keys.begin() + 7);
  std::sort(keys.begin() + 7, keys.begin() + 200);
  EXPECT_TRUE(sorted.download() == keys);
}

}  // namespace starling::tests
