// The algorithms that read their input once.
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include "bench/primitives/inputs.cuh"
#include "bench/primitives/race.cuh"

namespace starling::bench {
namespace {

struct IsOdd {
  __host__ __device__ bool operator()(Index value) const { return value % 2 == 1; }
};

/// Small whole numbers, so that a float sum is nearly the same in any order.
void race_sums(Race& race) {
  const auto input = race.make<float>(RandomBits{2});
  const Buffer<float> totals(race.gpu, 2);
  const auto check = [&] {
    const std::vector<float> found = totals.download();
    if (std::abs(found[0] / found[1] - 1) > 1e-5) throw std::runtime_error("the sums disagree");
  };
  const auto plain = [&](auto count) { sum(input.data(), count, totals.data(), race.env); };
  race.against(
      "sum",
      [&](void* room, std::size_t& bytes) {
        return cub::DeviceReduce::Sum(room, bytes, input.data(), totals.data() + 1, race.size,
                                      race.gpu.stream());
      },
      plain, check);
  const auto strict = race.env.with<Determinism::gpu_to_gpu>();
  race.report("gpu-to-gpu sum, beside our plain sum",
              race.time([&] { sum(input.data(), race.size, totals.data(), strict); }),
              race.time([&] { plain(race.size); }));
  check();
}

}  // namespace

void race_streaming(Race& race) {
  race_sums(race);
  const auto input = race.make<Index>(RandomBits{32});
  const Buffer<Index> ours(race.gpu, race.size);
  const Buffer<Index> theirs(race.gpu, race.size);
  const Buffer<Index> counts(race.gpu, 2);
  const auto found = stored(counts.data(), race.size);
  cudaStream_t stream = race.gpu.stream();
  const auto check_found = [&] {
    race.expect_equal(counts.data(), counts.data() + 1, 1);
    race.expect_equal(ours.data(), theirs.data(), counts.download()[0]);
  };

  race.against(
      "scan",
      [&](void* room, std::size_t& bytes) {
        return cub::DeviceScan::ExclusiveSum(room, bytes, input.data(), theirs.data(), race.size, stream);
      },
      [&](auto count) { exclusive_scan(input.data(), count, ours.data(), 0U, Sum{}, race.env); },
      [&] { race.expect_equal(ours.data(), theirs.data(), race.size); });

  race.against(
      "select half",
      [&](void* room, std::size_t& bytes) {
        return cub::DeviceSelect::If(room, bytes, input.data(), theirs.data(), counts.data() + 1, race.size,
                                     IsOdd{}, stream);
      },
      [&](auto count) { select_if(input.data(), count, ours.data(), found, IsOdd{}, race.env); },
      check_found);

  const Buffer<Index> keys(race.gpu, race.size);
  const Buffer<Index> group_keys(race.gpu, race.size);
  for (const unsigned length_bits : {1, 3, 8}) {
    const auto begins_group = [=] __host__ __device__(Index item) {
      return RandomBits{length_bits}(~item) == 0 ? 1U : 0U;
    };
    inclusive_scan(transform(counting(0U), begins_group), race.size, keys.data(), Sum{}, race.env);
    race.against(
        "reduce-by-key, groups of " + std::to_string(1U << length_bits),
        [&](void* room, std::size_t& bytes) {
          return cub::DeviceReduce::ReduceByKey(room, bytes, keys.data(), group_keys.data(), input.data(),
                                                theirs.data(), counts.data() + 1, cuda::std::plus<>{},
                                                race.size, stream);
        },
        [&](auto count) {
          reduce_by_key(keys.data(), input.data(), count, group_keys.data(), ours.data(), found, Sum{},
                        race.env);
        },
        check_found);
  }
}

}  // namespace starling::bench
