// Sorts of short keys, and of the long ones from which a tree is built.
#include <cub/device/device_radix_sort.cuh>

#include "bench/primitives/inputs.cuh"
#include "bench/primitives/race.cuh"

namespace starling::bench {
namespace {

template <class Key>
void race_pairs(Race& race, const std::string& name, const Buffer<Key>& keys, unsigned bits) {
  const auto values = race.make<Index>(RandomBits{32});
  const Buffer<Key> sorted(race.gpu, 2 * std::size_t{race.size});
  const Buffer<Index> moved(race.gpu, 2 * std::size_t{race.size});
  race.against(
      name,
      [&](void* room, std::size_t& bytes) {
        return cub::DeviceRadixSort::SortPairs(room, bytes, keys.data(), sorted.data() + race.size,
                                               values.data(), moved.data() + race.size, race.size, 0, bits,
                                               race.gpu.stream());
      },
      [&](auto count) {
        sort_pairs(keys.data(), values.data(), count, sorted.data(), moved.data(), race.env,
                   {.end_bit = bits});
      },
      [&] {
        race.expect_equal(sorted.data(), sorted.data() + race.size, race.size);
        race.expect_equal(moved.data(), moved.data() + race.size, race.size);
      });
}

void race_short_keys(Race& race) {
  const auto keys = race.make<Index>(RandomBits{32});
  const Buffer<Index> ours(race.gpu, race.size);
  const Buffer<Index> theirs(race.gpu, race.size);
  race.against(
      "sort 32-bit keys",
      [&](void* room, std::size_t& bytes) {
        return cub::DeviceRadixSort::SortKeys(room, bytes, keys.data(), theirs.data(), race.size, 0, 32,
                                              race.gpu.stream());
      },
      [&](auto count) { sort_keys(keys.data(), count, ours.data(), race.env); },
      [&] { race.expect_equal(ours.data(), theirs.data(), race.size); });
  race_pairs(race, "sort 32-bit pairs", keys, 32);
}

}  // namespace

void race_sorts(Race& race) {
  race_short_keys(race);
  race_pairs(race, "sort 63-bit pairs, random", race.make<std::uint64_t>(RandomBits{63}), 63);
  const auto keys = race.make<std::uint64_t>(PlummerKey{});
  race_pairs(race, "sort 63-bit pairs, Plummer", keys, 63);

  const Buffer<Index> order(race.gpu, race.size);
  sort_pairs(keys.data(), counting(0U), race.size, discard(), order.data(), race.env);
  const auto moved = [order = order.data(), key = PlummerKey{PlummerKey::usual_step(race.size)}] __device__(
                         Index place) { return key(order[place]); };
  race_pairs(race, "sort 63-bit pairs, a step later", race.make<std::uint64_t>(moved), 63);
}

}  // namespace starling::bench
