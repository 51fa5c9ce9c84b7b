// Reductions against the standard library.
#pragma once

#include "tests/primitives/harness.hpp"

namespace starling::tests {

SUITE_ON_BACKENDS(Reduce);

TYPED_TEST(Reduce, KeepsTheOrderOfOperandsAtAnyAlignment) {
  for (const Index size : TypeParam::sizes()) {
    const auto items = this->draw_maps(size + 1);
    const auto input = this->upload(items);
    Affine* result = this->keep(std::vector{Affine{7, 7}});
    for (const Index skipped : {0, 1}) {
      const Affine initial = this->fetch(result);
      reduce(input.data() + skipped, this->stored_count(size), result, stored(result), Compose{},
             this->env());
      const auto first = items.begin() + skipped;
      ASSERT_TRUE(this->fetch(result) == std::accumulate(first, first + size, initial, Compose{})) << size;
    }
  }
}

TYPED_TEST(Reduce, SumsInTheOutputsTypeAndFindsTheFirstExtremes) {
  for (const Index size : TypeParam::sizes()) {
    const auto items = this->template draw<std::int8_t>(size);
    const auto input = this->upload(items);
    const auto results = this->upload(std::vector<std::int64_t>(3, 7));
    auto* found = this->keep(std::vector<Extremum<std::int8_t>>(2));
    sum(input.data(), size, results.data(), this->env());
    primitives::min(input.data(), size, results.data() + 1, this->env());
    primitives::max(input.data(), size, results.data() + 2, this->env());
    arg_min(input.data(), size, found, this->env());
    arg_max(input.data(), size, found + 1, this->env());

    const auto end = items.begin() + size;
    const auto lowest = std::min_element(items.begin(), end);
    const auto highest = std::max_element(items.begin(), end);
    const std::vector<std::int64_t> expected{std::accumulate(items.begin(), end, std::int64_t{0}),
                                             size == 0 ? 127 : *lowest, size == 0 ? -128 : *highest};
    ASSERT_EQ(results.download(), expected) << size;
    ASSERT_EQ(this->fetch(found).value, expected[1]);
    ASSERT_EQ(this->fetch(found + 1).value, expected[2]);
    ASSERT_EQ(static_cast<std::int64_t>(this->fetch(found).index), size == 0 ? -1 : lowest - items.begin());
    ASSERT_EQ(static_cast<std::int64_t>(this->fetch(found + 1).index),
              size == 0 ? -1 : highest - items.begin());
  }
}

TYPED_TEST(Reduce, SegmentsGiveTheSameWithAnyGuarantee) {
  const Index size = std::min(this->large(), 100'000U);
  const auto items = this->draw_maps(size);
  const auto input = this->upload(items);
  for (const auto& [largest, promised] :
       {std::pair<Index, std::uint64_t>{32, 32}, {300, 300}, {4000, 4000}, {500, -1}, {size, -1}}) {
    const auto [begins, ends] = this->draw_segments(size, largest);
    const auto segments = static_cast<Index>(begins.size());
    auto expected = this->draw_maps(segments);
    const auto output = this->upload(expected);
    segmented_reduce(input.data(), this->keep(begins), this->keep(ends), this->stored_count(segments),
                     output.data(), Affine{3, 5}, Compose{}, this->env().with(LargestSegment{promised}));
    for (Index s = 0; s < segments; ++s) {
      expected[s] =
          std::accumulate(&items[begins[s]], &items[std::max(begins[s], ends[s])], Affine{3, 5}, Compose{});
    }
    ASSERT_TRUE(output.download() == expected) << largest;
  }
}

}  // namespace starling::tests
