// What it costs to know only a capacity: a stored count at 1% of it, beside the same count on the host.
#include "bench/primitives/inputs.cuh"
#include "bench/primitives/race.cuh"

namespace starling::bench {

void race_spare_capacity(Race& race) {
  const Index size = race.size / 100;
  const Index first_counts[] = {size, 0};
  const Buffer<Index> counts(race.gpu, first_counts);
  const auto found = stored(counts.data() + 1, race.size);
  const auto input = race.make<Index>(RandomBits{32});
  const auto bits = race.make<Index>(RandomBits{1});
  const auto long_keys = race.make<std::uint64_t>(RandomBits{63});
  const Buffer<std::uint64_t> sorted(race.gpu, race.size);
  const Buffer<Index> output(race.gpu, race.size);

  const auto compare = [&](const std::string& name, const auto& call) {
    race.report(name + " at 1%, beside our exact count",
                race.time([&] { call(stored(counts.data(), race.size)); }), race.time([&] { call(size); }));
  };
  compare("sum", [&](auto count) { sum(input.data(), count, output.data(), race.env); });
  compare("scan",
          [&](auto count) { exclusive_scan(input.data(), count, output.data(), 0U, Sum{}, race.env); });
  compare("select", [&](auto count) {
    select_flagged(input.data(), bits.data(), count, output.data(), found, race.env);
  });
  compare("reduce-by-key", [&](auto count) {
    reduce_by_key(bits.data(), input.data(), count, discard(), output.data(), found, Sum{}, race.env);
  });
  compare("32-bit sort", [&](auto count) { sort_keys(input.data(), count, output.data(), race.env); });
  compare("63-bit sort", [&](auto count) {
    sort_pairs(long_keys.data(), input.data(), count, sorted.data(), output.data(), race.env,
               {.end_bit = 63});
  });
}

}  // namespace starling::bench
