// One level of the sample sort. Level 0 is the input. Level n + 1, the level "above" n, is a stratified
// sample of it: one pseudo-random item from every 2^gap_bits consecutive ones. Once it is sorted, every
// `bucket_samples`-th sample is a splitter, and the splitters cut level n into buckets of similar size.
//
// Items are compared by key and then by their index in the input, so no two are equal. The sort is therefore
// stable, its result does not depend on timing, and many equal keys need no special case.
#pragma once

#include "primitives/sort/key_order.hpp"

namespace starling::primitives::detail {

struct alignas(16) SortRecord {
  std::uint64_t word;  ///< The encoded key, rotated so that the bits to compare are the highest.
  Index index;
  std::uint32_t value;  ///< The value, if it fits. A larger one is read from the input at the end.
};

/// What the sort compares. The key's ignored bits are set to one, as they already are in stored samples.
struct Rank {
  std::uint64_t word;
  Index index;

  STARLING_INLINE static Rank highest() { return {~std::uint64_t{0}, ~Index{0}}; }
  STARLING_INLINE bool operator<(const Rank& other) const {
    return word < other.word || (word == other.word && index < other.index);
  }
};

/// A sorted level of samples, which supplies the splitters for the level below.
struct SortedSample {
  SortRecord* samples;
  SortRecord* splitters;  ///< The last sample of each bucket, side by side.
  Index* strays;          ///< How many splitters lie far from their place in the input.
};

template <class Tuning, class Task>
struct SortLevel {
  using Value = typename Task::Value;
  static constexpr bool carries_value = Task::has_values && sizeof(Value) <= 4;
  static constexpr unsigned gap_bits = Tuning::sample_gap_bits;
  static constexpr unsigned bucket_samples = 1U << Tuning::bucket_sample_bits;
  static constexpr unsigned bucket_bits = gap_bits + Tuning::bucket_sample_bits;  ///< log2 of its mean size.
  static constexpr unsigned window = 1U << Tuning::window_bits;

  Task task;
  std::uint64_t ignored_bits;
  unsigned rotation;
  unsigned number;
  Index* input_size;
  SortedSample above;  ///< Read.
  SortedSample own;    ///< Written, unless this is level 0.

  STARLING_INLINE static Index buckets_for(Index items) {
    return at_least(divide_up(items >> gap_bits, bucket_samples), 1);
  }

  [[nodiscard]] STARLING_INLINE Index size() const { return *input_size >> (gap_bits * number); }
  [[nodiscard]] STARLING_INLINE Rank rank(const SortRecord& record) const {
    return {record.word | ignored_bits, record.index};
  }

  [[nodiscard]] STARLING_INLINE SortRecord from_input(Index index) const {
    SortRecord record{rotate_left(task.order.encode(read(task.input.keys, index)), rotation), index, 0};
    if constexpr (carries_value) {
      const Value value = read(task.input.values, index);
      std::memcpy(&record.value, static_cast<const void*>(&value), sizeof(Value));
    }
    return record;
  }

  /// Loads this level's items first, first + stride, ... Positions past the end repeat the last item.
  template <unsigned rows>
  STARLING_INLINE void load(Index first, Index stride, Index end, SortRecord (&records)[rows]) const {
    Index places[rows];
    STARLING_UNROLL
    for (unsigned row = 0; row < rows; ++row) places[row] = at_most(first + row * stride, end - 1);
    for (unsigned level = number; level > 0; --level) {
      STARLING_UNROLL
      for (Index& place : places) place = place_below(place, level);
    }
    STARLING_UNROLL
    for (unsigned row = 0; row < rows; ++row) records[row] = from_input(places[row]);
  }

  STARLING_INLINE void write(Index place, SortRecord record) const {
    if (number == 0) {
      task.output.keys[place] = task.order.decode(rotate_left(record.word, 64 - rotation));
      if constexpr (Task::has_values) task.output.values[place] = value_of(record);
      return;
    }
    record.word |= ignored_bits;
    own.samples[place] = record;
    if (place % bucket_samples == bucket_samples - 1) own.splitters[place / bucket_samples] = record;
  }

  /// Whether the sample that sorts to `place` is a splitter, and has moved by more than half a window of
  /// buckets from its position in the input. The number of such strays measures how unsorted the input is.
  [[nodiscard]] STARLING_INLINE bool is_stray_splitter(Index place, const SortRecord& record) const {
    const Index came_from = record.index >> (gap_bits * number);
    return number > 0 && place % bucket_samples == bucket_samples - 1 &&
           at_least(place, came_from) - at_most(place, came_from) > window / 2 * bucket_samples;
  }

 private:
  /// Which item of the level below was sampled as `item`. A hash picks it, so samples need not be stored.
  STARLING_INLINE static Index place_below(Index item, unsigned level) {
    Index random = (item + level) * 0x9e3779b9U;
    random = (random ^ random >> 15U) * 0x85ebca6bU;
    return item << gap_bits | (random ^ random >> 13U) * 0xc2b2ae35U >> (32 - gap_bits);
  }

  [[nodiscard]] STARLING_INLINE Value value_of(const SortRecord& record) const {
    if constexpr (carries_value) {
      Value value;
      std::memcpy(static_cast<void*>(&value), &record.value, sizeof(Value));
      return value;
    } else {
      return read(task.input.values, record.index);
    }
  }
};

}  // namespace starling::primitives::detail
