// Maps a bucket's keys to 32-bit codes in the same order, as in an interpolation sort.
//
// A stretch is the range of keys between two consecutive samples. A bucket's stretches hold about equally
// many items, and keys are nearly uniform within each, so linear interpolation gives codes that seldom
// collide. However the keys cluster, only items of one stretch can share a code.
#pragma once

#include "primitives/sort/sample/level.hpp"

namespace starling::primitives::detail {

template <class Level>
struct Stretches {
  static constexpr unsigned count = Level::bucket_samples;
  static constexpr unsigned number_bits = Level::bucket_bits - Level::gap_bits;

  struct alignas(16) Line {
    std::uint64_t start;  ///< The lowest key, or the lowest index if all the stretch's keys are equal.
    Index slope;
    std::uint16_t shift;
    std::uint16_t has_one_word;
  };

  std::uint64_t last_words[count];
  Line lines[count];
  Index last_indices[count];

  STARLING_INLINE void load(const Level& level, Index bucket, Index buckets, Index number) {
    const Index samples = level.size() >> Level::gap_bits;
    const Index last = bucket * count + number;
    const auto sample = [&](Index place) STARLING_INLINE_LAMBDA {
      return place < samples && place + 1 < buckets * count ? level.rank(level.above.samples[place])
                                                            : Rank::highest();
    };
    const Rank low = last == 0 ? Rank{level.ignored_bits, 0} : sample(last - 1);
    const Rank high = sample(last);
    const bool has_one_word = low.word == high.word;
    const std::uint64_t span = has_one_word ? high.index - low.index : high.word - low.word;
    const unsigned shift = leading_zeros(span | 1U);
    // The top 32 bits of the shifted span are at least 2^31. `slope` is the fixed-point factor that maps them
    // to just under 2^(32 - number_bits), the number of codes for one stretch.
    const Index slope = (~Index{0} >> number_bits) / (static_cast<Index>((span | 1U) << shift >> 48U) + 1)
                        << 16U;
    last_words[number] = high.word;
    last_indices[number] = high.index;
    lines[number] =
        Line{has_one_word ? low.index : low.word, slope, static_cast<std::uint16_t>(shift), has_one_word};
  }

  [[nodiscard]] STARLING_INLINE Index number_of(const Rank& rank) const {
    Index number = 0;
    STARLING_UNROLL
    for (unsigned step = count / 2; step > 0; step /= 2)
      number += last_words[number + step - 1] < rank.word ? step : 0;
    while (last_words[number] == rank.word && last_indices[number] < rank.index) [[unlikely]]
      ++number;
    return number;
  }

  /// The stretch's number, followed by the interpolated position in it. It never falls as the rank rises.
  [[nodiscard]] STARLING_INLINE Index code_of(const Rank& rank) const {
    const Index number = number_of(rank);
    const Line line = lines[number];
    const std::uint64_t distance = ((line.has_one_word != 0 ? rank.index : rank.word) - line.start)
                                   << line.shift;
    return (number << (32 - number_bits)) + static_cast<Index>((distance >> 32U) * line.slope >> 32U);
  }
};

}  // namespace starling::primitives::detail
