// Stored counts, iterators and temporary storage, across the algorithms.
#pragma once

#include <functional>

#include "tests/primitives/harness.hpp"

namespace starling::tests {

template <class Backend>
class Arguments : public Harness<Backend> {
 public:
  static constexpr Index capacity = 5000;
  static constexpr Index untouched = 0xabcdef;

  struct Call {
    const char* name;
    std::function<void(StoredCount<Index> count, Index* output, const typename Backend::Env& env)> run;
    std::function<Index(Index place, Index count)> expected;  ///< For a place below `written`.
    std::function<Index(Index count)> written;
  };

  /// One call of each engine.
  std::vector<Call> calls() {
    std::vector<Index> down(capacity);
    std::iota(down.rbegin(), down.rend(), 0);
    Index* keys = this->keep(down);
    const auto* long_keys = this->keep(std::vector<std::uint64_t>(down.begin(), down.end()));
    const int* offsets = this->keep(std::vector{0, 10});
    const auto found = this->stored_count(capacity);
    Index* scratch = this->keep(down);
    const auto all = [](Index count) { return count; };
    const auto reversed = [](Index place, Index count) { return count - 1 - place; };
    return {
        {"sum", [](auto count, Index* output, const auto& env) { sum(constant(1U), count, output, env); },
         [](Index, Index count) { return count; }, [](Index) { return 1U; }},
        {"scan",
         [](auto count, Index* output, const auto& env) {
           exclusive_scan(constant(1U), count, output, 0U, Sum{}, env);
         },
         [](Index place, Index) { return place; }, all},
        {"select",
         [=](auto count, Index* output, const auto& env) {
           select_if(keys, count, output, found, IsMultipleOf{1}, env);
         },
         [](Index place, Index) { return capacity - 1 - place; }, all},
        {"lengths",
         [=](auto count, Index* output, const auto& env) {
           run_length_encode(keys, count, discard(), output, found, env);
         },
         [](Index, Index) { return 1U; }, all},
        {"radix sort",
         [=](auto count, Index* output, const auto& env) {
           sort_pairs(keys, counting(0U), count, discard(), output, env);
         },
         reversed, all},
        {"sample sort",
         [=](auto count, Index* output, const auto& env) {
           sort_pairs(long_keys, counting(0U), count, discard(), output, env);
         },
         reversed, all},
        {"segmented sort",
         [=](auto count, Index* output, const auto& env) {
           segmented_sort_pairs(static_cast<const Index*>(keys), counting(0U), count, offsets, offsets + 1,
                                count.capacity > 0 ? 1 : 0, scratch, output, env);
         },
         [](Index place, Index) { return 9 - place; }, [](Index) { return 10U; }},
    };
  }

  Buffer<Index> blank() { return this->upload(std::vector(capacity + this->slack, untouched)); }

  void expect_result(const Call& call, const Buffer<Index>& output, Index count) {
    std::vector<Index> expected(output.size(), untouched);
    for (Index place = 0; place < call.written(count); ++place) expected[place] = call.expected(place, count);
    EXPECT_TRUE(output.download() == expected) << call.name << " of " << count;
  }
};
TYPED_TEST_SUITE(Arguments, Backends, BackendName);

TYPED_TEST(Arguments, ACountAboveItsCapacityIsReportedAndStaysInBounds) {
  for (const auto& call : this->calls()) {
    const auto output = this->blank();
    call.run(stored(this->keep(std::vector{4'000'000'000U}), this->capacity), output.data(), this->env());
    try {
      this->executor->finish();
      ADD_FAILURE() << call.name << " reported nothing";
    } catch (const CapacityError& error) {
      EXPECT_EQ(error.count, 4'000'000'000U);
      EXPECT_EQ(error.capacity, this->capacity);
    }
    this->expect_result(call, output, this->capacity);
  }
}

TYPED_TEST(Arguments, AProducerKeepsCountingButStopsWritingAtItsCapacity) {
  const auto output = this->upload(std::vector<Index>(6, 99));
  const auto found = stored(this->keep(std::vector<std::int64_t>{0}), 4);
  const auto expect_overflow = [&] {
    EXPECT_THROW(this->executor->finish(), CapacityError);
    EXPECT_EQ(this->fetch(found.address), 500);
    EXPECT_EQ(output.download(), (std::vector<Index>{0, 10, 20, 30, 99, 99}));
  };
  reduce_by_key(transform(counting(0U), DivideBy{10}), counting(0U), 5000, discard(), output.data(), found,
                Min{}, this->env());
  expect_overflow();
  select_if(counting(0U), 5000, output.data(), found, IsMultipleOf{10}, this->env());
  expect_overflow();
}

TYPED_TEST(Arguments, ASegmentBeyondItsGuaranteeOrItsInputIsReported) {
  const int* offsets = this->keep(std::vector{0, 300});
  const Index* keys = this->keep(std::vector<Index>(100));
  const auto output = this->blank();
  segmented_reduce(constant(1U), offsets, offsets + 1, 1, output.data(), 0U, Sum{},
                   this->env().with(LargestSegment{20}));
  EXPECT_THROW(this->executor->finish(), CapacityError);
  const int* before_the_start = this->keep(std::vector{-1, 3});
  segmented_sort_pairs(keys, counting(0U), 100U, before_the_start, before_the_start + 1, 1, output.data(),
                       output.data() + 100, this->env());
  EXPECT_THROW(this->executor->finish(), CapacityError);
  for (const LargestSegment promise : {LargestSegment{200}, {}}) {
    segmented_sort_pairs(keys, counting(0U), 100U, offsets, offsets + 1, 1, output.data(),
                         output.data() + 100, this->env().with(promise));
    EXPECT_THROW(this->executor->finish(), CapacityError);
    EXPECT_EQ(this->fetch(output.data() + 200), this->untouched);
  }
}

TYPED_TEST(Arguments, ImpossibleHostCountsAreRefused) {
  const auto output = this->blank();
  EXPECT_THROW(sum(constant(1U), -1, output.data(), this->env()), std::invalid_argument);
  EXPECT_THROW(sum(constant(1U), stored(output.data(), std::uint64_t{1} << 32U), output.data(), this->env()),
               std::length_error);
}

TYPED_TEST(Arguments, OneRecordingReplaysWithAnyCountEvenAfterThePoolHasGrown) {
  Index* count = this->keep(std::vector{0U});
  const auto calls = this->calls();
  std::vector<Buffer<Index>> outputs(calls.size());
  for (auto& output : outputs) output = this->blank();
  const auto replay = this->executor->record([&] {
    for (std::size_t call = 0; call < calls.size(); ++call)
      calls[call].run(stored(count, this->capacity), outputs[call].data(), this->env());
  });
  ASSERT_NE(this->executor->pool().acquire(1U << 22U), nullptr);
  const Index sizes[] = {10, 777, this->capacity};
  for (const Index size : sizes) {
    this->executor->upload(count, &size, sizeof(size));
    replay();
    for (std::size_t call = 0; call < calls.size(); ++call)
      this->expect_result(calls[call], outputs[call], size);
  }
}

TYPED_TEST(Arguments, ASizeQueryRunsNothingAndItsAnswerIsJustEnough) {
  const auto count = stored(this->keep(std::vector{this->capacity}), this->capacity);
  for (const auto& call : this->calls()) {
    const auto output = this->blank();
    SizeQuery query;
    call.run(count, output.data(), this->env().with(query));
    const Buffer<std::byte> block(*this->executor, query.bytes() + 1);
    Storage too_little(block.data() + 1, query.bytes() - 1);
    EXPECT_THROW(call.run(count, output.data(), this->env().with(too_little)), std::length_error)
        << call.name;
    EXPECT_TRUE(output.download() == this->blank().download()) << call.name;

    Storage enough(block.data() + 1, query.bytes());
    call.run(count, output.data(), this->env().with(enough));
    this->expect_result(call, output, this->capacity);
  }
}

TYPED_TEST(Arguments, OneCountFeedsTheNextWithSeveralReadbacksInFlight) {
  const auto firsts = this->blank();
  const auto groups = this->stored_count(this->capacity);
  Index* total = this->keep(std::vector{0U});
  std::vector<Readback<Index>> counts;
  for (const std::uint64_t divisor : {10, 100, 1000}) {
    reduce_by_key(transform(counting(0U), DivideBy{divisor}), counting(0U), 5000, discard(), firsts.data(),
                  groups, Min{}, this->env());
    counts.emplace_back(*this->executor, groups.address);
  }
  sum(firsts.data(), groups, total, this->env());
  EXPECT_EQ(this->fetch(total), 1000U + 2000 + 3000 + 4000);
  EXPECT_TRUE(counts[0].arrived());
  EXPECT_EQ((std::vector{counts[0].wait(), counts[1].wait(), counts[2].wait()}),
            (std::vector{500U, 50U, 5U}));
}

TYPED_TEST(Arguments, IteratorsComposeAsInputsAndOutputs) {
  const int* digits = this->keep(std::vector{3, 1, 4, 1, 5, 9});
  const int* backwards = this->keep(std::vector{5, 4, 3, 2, 1, 0});
  const auto keys = this->upload(std::vector<int>(6));
  const auto tags = this->upload(std::vector<char>(6));
  const auto tenths = this->upload(std::vector<std::uint64_t>(6));
  const auto found = this->stored_count(6);

  sort_pairs(permutation(digits, backwards), zip(counting('a'), counting(0) + 18), 6,
             permutation(keys.data(), backwards),
             zip(tags.data(), transform_output(tenths.data(), DivideBy{10})), this->env());
  EXPECT_EQ(keys.download(), (std::vector{9, 5, 4, 3, 1, 1}));
  EXPECT_EQ(tags.download(), (std::vector{'c', 'e', 'f', 'd', 'b', 'a'}));
  EXPECT_EQ(tenths.download(), (std::vector<std::uint64_t>{2, 2, 2, 2, 1, 1}));

  run_length_encode(zip(tenths.data(), transform(counting(0U), DivideBy{3})), 6, zip(discard(), tags.data()),
                    keys.data(), found, this->env());
  EXPECT_EQ(this->fetch(found.address), 3U);
  EXPECT_EQ(keys.download(), (std::vector{3, 1, 2, 3, 1, 1}));
  EXPECT_EQ(tags.download(), (std::vector<char>{0, 1, 1, 'd', 'b', 'a'}));
}

}  // namespace starling::tests
