// Operations of a whole warp, built on a context's ballot and shuffle. All 32 lanes must take part.
#pragma once

#include <cstdint>
#include <cstring>

#include "primitives/core/atomic.hpp"
#include "primitives/core/bits.hpp"

namespace starling::primitives::detail {

inline constexpr unsigned warp_size = 32;

template <class T, class Move>
STARLING_DEVICE T move_by_words(T value, const Move& move) {
  constexpr std::size_t size = divide_up(sizeof(T), sizeof(std::uint32_t));
  std::uint32_t words[size] = {};
  std::memcpy(words, static_cast<const void*>(&value), sizeof(T));
  STARLING_UNROLL
  for (std::uint32_t& word : words) word = move(word);
  std::memcpy(static_cast<void*>(&value), words, sizeof(T));
  return value;
}

/// The value that `from_lane` (modulo 32) holds.
template <class Context, class T>
STARLING_DEVICE T shuffle(const Context& context, const T& value, unsigned from_lane) {
  return move_by_words(value, [&](std::uint32_t word) { return context.shuffle_word(word, from_lane); });
}

/// The value of the lane `distance` below, or this lane's own if there is none. Unlike `shuffle`, it needs no
/// register for the source lane when `distance` is a constant.
template <class Context, class T>
STARLING_DEVICE T shuffle_up(const Context& context, const T& value, unsigned distance) {
  return move_by_words(value, [&](std::uint32_t word) { return context.shuffle_word_up(word, distance); });
}

/// How many of the lanes in `lanes` are below this one.
template <class Context>
STARLING_DEVICE unsigned rank_among(const Context& context, std::uint32_t lanes) {
  return count_ones(lanes & ((1U << context.lane()) - 1));
}

template <class Context, class T, class Operator>
STARLING_DEVICE T warp_inclusive_scan(const Context& context, T value, Operator combine) {
  STARLING_UNROLL
  for (unsigned distance = 1; distance < warp_size; distance *= 2) {
    const T earlier = shuffle_up(context, value, distance);
    if (context.lane() >= distance) value = combine(earlier, value);
  }
  return value;
}

/// Every lane gets the result. The operator must commute.
template <class Context, class T, class Operator>
STARLING_DEVICE T warp_reduce(const Context& context, T value, Operator combine) {
  STARLING_UNROLL
  for (unsigned distance = warp_size / 2; distance > 0; distance /= 2) {
    value = combine(value, shuffle(context, value, context.lane() ^ distance));
  }
  return shuffle(context, value, 0);  // which tells the compiler that the lanes agree
}

/// Sums `size` values over the warp at once: lane i gets the sum of everyone's values[i]. In each round a
/// lane keeps half of its values and trades the other half, so 32 sums take 31 shuffles and not 160.
template <int size, unsigned distance = 1, class Context>
STARLING_DEVICE float warp_sum_each(const Context& context, const float* values) {
  if constexpr (distance == warp_size) {
    return values[0];
  } else {
    const bool keeps_odd = (context.lane() & distance) != 0;
    float kept[(size + 1) / 2];
    STARLING_UNROLL
    for (int pair = 0; pair < (size + 1) / 2; ++pair) {
      const float even = values[2 * pair];
      const float odd = 2 * pair + 1 < size ? values[2 * pair + 1] : even;
      kept[pair] =
          (keeps_odd ? odd : even) + shuffle(context, keeps_odd ? even : odd, context.lane() ^ distance);
    }
    return warp_sum_each<(size + 1) / 2, 2 * distance>(context, kept);
  }
}

/// The lanes whose digit equals this one's.
template <unsigned bits, class Context>
STARLING_DEVICE std::uint32_t match_digit(const Context& context, unsigned digit) {
  std::uint32_t peers = ~0U;
  STARLING_UNROLL
  for (unsigned bit = 0; bit < bits; ++bit) peers &= context.lanes_alike(digit, 1U << bit);
  return peers;
}

/// Takes the warp's next job from an atomic counter. Jobs thus start in order, so a job can wait for an
/// earlier one without deadlock.
template <class Context>
STARLING_DEVICE Index draw_warp_ticket(const Context& context, Index* counter) {
  return shuffle(context, context.lane() == 0 ? atomic_add(counter, 1) : 0, 0);
}

}  // namespace starling::primitives::detail
