// Turns keys into unsigned words that sort ascending, and back. The mapping loses nothing.
#pragma once

#include <cstring>
#include <stdexcept>
#include <type_traits>

#include "primitives/iterators/iterators.hpp"

namespace starling::primitives {

/// Only bits from `begin_bit` up to `end_bit` are compared. They are the bits of the key once it is mapped to
/// an unsigned word of the same order, which for an unsigned key is the key itself.
struct SortOrder {
  static constexpr unsigned all_bits = ~0U;
  unsigned begin_bit = 0;
  unsigned end_bit = all_bits;
  bool descending = false;
};

namespace detail {

template <class Key>
class KeyOrder {
  static_assert(std::is_arithmetic_v<Key> && sizeof(Key) <= 8, "keys must be integers, float or double");

 public:
  using Word = std::conditional_t<sizeof(Key) == 8, std::uint64_t, std::uint32_t>;
  static constexpr unsigned key_bits = 8 * sizeof(Key);

  explicit KeyOrder(const SortOrder& order)
      : begin_(order.begin_bit),
        end_(order.end_bit == SortOrder::all_bits ? key_bits : order.end_bit),
        flip_(order.descending ? ones(key_bits) : 0) {
    if (begin_ > end_ || end_ > key_bits) {
      throw std::invalid_argument("bits " + std::to_string(begin_) + " to " + std::to_string(end_) +
                                  " are not within a key of " + std::to_string(key_bits) + " bits");
    }
  }

  [[nodiscard]] STARLING_INLINE unsigned begin() const { return begin_; }
  [[nodiscard]] STARLING_INLINE unsigned bits() const { return end_ - begin_; }
  [[nodiscard]] Word mask() const { return ones(end_) & ~ones(begin_); }

  [[nodiscard]] STARLING_INLINE Word encode(Key key) const {
    Word word = 0;
    std::memcpy(&word, &key, sizeof(Key));
    const bool is_reversed = std::is_floating_point_v<Key> && (word & sign) != 0;
    return (is_reversed ? ~word : word ^ sign) ^ flip_;
  }

  [[nodiscard]] STARLING_INLINE Key decode(Word word) const {
    word ^= flip_;
    word = std::is_floating_point_v<Key> && (word & sign) == 0 ? ~word : word ^ sign;
    Key key;
    std::memcpy(&key, &word, sizeof(Key));
    return key;
  }

 private:
  static constexpr Word sign = std::is_signed_v<Key> ? Word{1} << (key_bits - 1) : 0;
  static Word ones(unsigned count) { return count == 0 ? 0 : ~Word{0} >> (8 * sizeof(Word) - count); }

  unsigned begin_;
  unsigned end_;
  Word flip_;
};

template <class Keys, class Values>
struct Pairs {
  Keys keys;
  Values values;
};

/// What a sort is asked to do.
template <class Keys, class Values, class SortedKeys, class SortedValues>
struct SortTask {
  using Key = ValueOf<Keys>;
  using Value = ValueOf<Values>;
  static constexpr bool has_values = !std::is_same_v<Value, NoValue>;

  Pairs<Keys, Values> input;
  Pairs<SortedKeys, SortedValues> output;
  KeyOrder<Key> order;
};

}  // namespace detail
}  // namespace starling::primitives
