// Scans, select and reduce-by-key against the standard library.
#pragma once

#include "tests/primitives/harness.hpp"

namespace starling::tests {

SUITE_ON_BACKENDS(Scan);

TYPED_TEST(Scan, KeepsTheOrderOfOperandsInPlaceOrNot) {
  for (const Index size : TypeParam::sizes()) {
    const auto items = this->draw_maps(size + 1);
    const auto in_place = this->upload(items);
    const auto shifted = this->upload(items);
    const auto count = this->stored_count(size);
    const Affine* initial = this->keep(std::vector{Affine{3, 5}});
    exclusive_scan(in_place.data(), count, shifted.data() + 1, stored(initial), Compose{}, this->env());
    inclusive_scan(in_place.data(), count, in_place.data(), Compose{}, this->env());

    auto expected = items;
    std::exclusive_scan(items.begin(), items.begin() + size, expected.begin() + 1, Affine{3, 5}, Compose{});
    ASSERT_TRUE(shifted.download() == expected) << size;
    expected = items;
    std::partial_sum(items.begin(), items.begin() + size, expected.begin(), Compose{});
    ASSERT_TRUE(in_place.download() == expected) << size;
  }
}

TYPED_TEST(Scan, SelectMatchesCopyIf) {
  for (const Index size : TypeParam::sizes()) {
    const auto items = this->template draw<Index>(size);
    const auto input = this->upload(items);
    for (const IsMultipleOf wanted : {IsMultipleOf{1}, {2}, {500}}) {
      auto expected = items;
      const auto count =
          std::copy_if(items.begin(), items.begin() + size, expected.begin(), wanted) - expected.begin();
      const auto output = this->upload(items);
      const auto selected = this->stored_count(size);
      if (size % 2 == 0) {
        select_if(input.data(), this->stored_count(size), output.data(), selected, wanted, this->env());
      } else {
        std::vector<char> flags(items.size());
        std::ranges::transform(items, flags.begin(), wanted);
        select_flagged(input.data(), this->keep(flags), size, output.data(), selected, this->env());
      }
      ASSERT_EQ(this->fetch(selected.address), count) << size;
      ASSERT_TRUE(output.download() == expected) << size;
    }
  }
}

TYPED_TEST(Scan, ReduceByKeyAndRunLengthsMatchASerialLoop) {
  for (const Index size : TypeParam::sizes()) {
    for (const std::uint64_t mean_length : {1, 5, 3000}) {
      Index key = 0;  // keys come back, and only neighbours may merge
      const auto keys =
          this->draw(size, [&](std::uint64_t bits) { return (key += bits % mean_length == 0 ? 1 : 0) % 3; });
      const auto values = this->draw_maps(size);
      auto expected_keys = keys;
      auto expected_lengths = keys;
      auto expected_totals = values;
      Index groups = 0;
      for (Index item = 0; item < size; ++item) {
        const bool begins = item == 0 || keys[item] != keys[item - 1];
        const Index group = begins ? groups++ : groups - 1;
        expected_keys[group] = keys[item];
        expected_lengths[group] = begins ? 1 : expected_lengths[group] + 1;
        expected_totals[group] = begins ? values[item] : Compose{}(expected_totals[group], values[item]);
      }

      const auto key_input = this->upload(keys);
      const auto value_input = this->upload(values);
      const auto group_keys = this->upload(keys);
      const auto lengths = this->upload(keys);
      const auto totals = this->upload(values);
      const auto counts = this->upload(std::vector<Index>{99, 99});
      reduce_by_key(key_input.data(), value_input.data(), this->stored_count(size), group_keys.data(),
                    totals.data(), stored(counts.data(), size), Compose{}, this->env());
      run_length_encode(key_input.data(), size, discard(), lengths.data(), stored(counts.data() + 1, size),
                        this->env());
      ASSERT_EQ(counts.download(), (std::vector{groups, groups})) << size;
      ASSERT_TRUE(group_keys.download() == expected_keys) << size;
      ASSERT_TRUE(totals.download() == expected_totals) << size;
      ASSERT_TRUE(lengths.download() == expected_lengths) << size;
    }
  }
}

}  // namespace starling::tests
