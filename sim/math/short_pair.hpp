// Two numbers that need few digits, as the upper halves of two floats in one word.
#pragma once

#include "sim/math/number.hpp"

namespace starling::sim::detail {

class ShortPair {
 public:
  ShortPair() = default;
  STARLING_INLINE ShortPair(float first, float second)
      : bits_((bits_of(first) + half_unit) >> 16U | ((bits_of(second) + half_unit) & high_half)) {}

  [[nodiscard]] STARLING_INLINE float first() const { return float_of(bits_ << 16U); }
  [[nodiscard]] STARLING_INLINE float second() const { return float_of(bits_ & high_half); }

  // These cost no more, so the second's sign can serve as a flag.
  [[nodiscard]] STARLING_INLINE float size_of_second() const { return float_of(bits_ & high_half & ~sign); }
  [[nodiscard]] STARLING_INLINE bool second_has_sign() const { return (bits_ & sign) != 0; }

 private:
  static constexpr std::uint32_t high_half = 0xffff0000U;
  static constexpr std::uint32_t half_unit = 0x8000U;
  static constexpr std::uint32_t sign = 0x80000000U;
  std::uint32_t bits_;
};

}  // namespace starling::sim::detail
