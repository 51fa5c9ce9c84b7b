// Finds the first particle of every occupied cell on all 21 levels of an octree, from sorted keys.
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_reduce.cuh>

#include "bench/primitives/inputs.cuh"
#include "bench/primitives/race.cuh"

namespace starling::bench {
namespace {

using Key = std::uint64_t;
constexpr unsigned levels = 21;

struct Parent {
  __host__ __device__ Key operator()(Key key) const { return key >> 3U; }
};

/// Each level comes from the one below by a reduce-by-key. Level 0 is the deepest above the keys.
class Chain {
 public:
  Chain(Race& race, const Key* sorted) : race_(race), sorted_(sorted) {}

  [[nodiscard]] Index* firsts(unsigned level) const {
    return firsts_.data() + std::size_t{level} * race_.size;
  }
  [[nodiscard]] Index* count(unsigned level) const { return counts_.data() + level; }

  void with_stored_counts() const {
    const auto found = [&](unsigned level) { return stored(count(level), race_.size); };
    reduce_by_key(transform(sorted_, Parent{}), counting(0U), race_.size, keys(0), firsts(0), found(0), Min{},
                  race_.env);
    for (unsigned level = 1; level < levels; ++level) {
      reduce_by_key(transform(keys(level - 1), Parent{}), firsts(level - 1), found(level - 1), keys(level),
                    firsts(level), found(level), Min{}, race_.env);
    }
  }

  void with_cub_reading_back() {
    Index items = race_.size;
    for (unsigned level = 0; level < levels; ++level) {
      cub_level(level, items);
      if (level + 1 < levels) items = Readback(race_.gpu, count(level)).wait();
    }
  }

  /// The bound is the smaller of the particles and the level's cells. Only the time is meaningful: the stale
  /// items past each count are not masked, which would cost more.
  void with_cub_on_the_upper_bound() {
    for (unsigned level = 0; level < levels; ++level) {
      cub_level(level, static_cast<Index>(std::min<Key>(race_.size, Key{1} << 3 * (levels - level))));
    }
  }

 private:
  [[nodiscard]] Key* keys(unsigned level) const { return keys_.data() + std::size_t{level % 2} * race_.size; }

  void cub_level(unsigned level, Index items) {
    std::size_t bytes = storage_.size();
    const auto run = [&](const Key* below, auto values) {
      simt::check_cuda(cub::DeviceReduce::ReduceByKey(storage_.data(), bytes,
                                                      thrust::make_transform_iterator(below, Parent{}),
                                                      keys(level), values, firsts(level), count(level),
                                                      cuda::minimum<>{}, items, race_.gpu.stream()),
                       "run CUB");
    };
    level == 0 ? run(sorted_, thrust::counting_iterator<Index>(0)) : run(keys(level - 1), firsts(level - 1));
  }

  Race& race_;
  const Key* sorted_;
  Buffer<Key> keys_{race_.gpu, 2 * std::size_t{race_.size}};
  Buffer<Index> firsts_{race_.gpu, levels* std::size_t{race_.size}};
  Buffer<Index> counts_{race_.gpu, levels};
  Buffer<std::byte> storage_{race_.gpu, race_.size + 65536};
};

/// A particle begins a cell on every level below the one at which it parts from the particle before. So all
/// levels are one select over (level, particle), whose output lists them one after another.
class AllAtOnce {
 public:
  AllAtOnce(Race& race, const Key* sorted) : race_(race), sorted_(sorted) {}

  [[nodiscard]] const Index* firsts() const { return firsts_.data(); }

  void run() const {
    const Index size = race_.size;
    const unsigned bits = simt::bits_to_number(size);
    const Key* keys = sorted_;
    std::uint8_t* begun = levels_begun_.data();
    race_.gpu.for_each(size, [=] __device__(Index i) {
      begun[i] = i == 0 ? levels : simt::bit_width((keys[i - 1] ^ keys[i]) >> 1U) / 3;
    });
    const auto particle = [=] __host__ __device__(Index item) { return item & (size - 1); };
    const auto begins_cell = [=] __host__ __device__(Index item) {
      return item >> bits < begun[item & (size - 1)];
    };
    select_flagged(transform(counting(0U), particle), transform(counting(0U), begins_cell), levels * size,
                   firsts_.data(), stored(total_.data(), firsts_.size()), race_.env);
  }

 private:
  Race& race_;
  const Key* sorted_;
  Buffer<std::uint8_t> levels_begun_{race_.gpu, race_.size};
  Buffer<Index> firsts_{race_.gpu, levels* std::size_t{race_.size}};
  Buffer<Index> total_{race_.gpu, 1};
};

}  // namespace

void race_octree_levels(Race& race) {
  const Buffer<Key> sorted(race.gpu, race.size);
  sort_keys(race.make<Key>(PlummerKey{}).data(), race.size, sorted.data(), race.env);
  Chain theirs(race, sorted.data());
  const Chain ours(race, sorted.data());
  const AllAtOnce at_once(race, sorted.data());

  const double reading_back = race.time([&] { theirs.with_cub_reading_back(); });
  const double chained = race.time([&] { ours.with_stored_counts(); });
  const double in_one_pass = race.time([&] { at_once.run(); });
  const Index* next = at_once.firsts();
  for (unsigned level = 0; level < levels; ++level) {
    const Index cells = Readback(race.gpu, theirs.count(level)).wait();
    race.expect_equal(ours.firsts(level), theirs.firsts(level), cells);
    race.expect_equal<Index>(std::exchange(next, next + cells), theirs.firsts(level), cells);
  }
  const double on_the_bound = race.time([&] { theirs.with_cub_on_the_upper_bound(); });

  race.report("levels chained, beside read back", chained, reading_back);
  race.report("levels chained, beside upper bound", chained, on_the_bound);
  race.report("levels in one select, beside the better", in_one_pass, std::min(reading_back, on_the_bound));
}

}  // namespace starling::bench
