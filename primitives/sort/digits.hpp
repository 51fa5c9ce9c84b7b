// How a radix sort cuts the low bits of a key into digits, least significant first.
#pragma once

#include "primitives/core/count.hpp"

namespace starling::primitives::detail {

template <unsigned digit_bits>
struct Digits {
  static constexpr unsigned radix = 1U << digit_bits;
  unsigned key_bits;

  [[nodiscard]] STARLING_HOST_DEVICE unsigned passes() const { return divide_up(key_bits, digit_bits); }

  template <class Key>
  [[nodiscard]] STARLING_HOST_DEVICE unsigned of(Key key, unsigned pass) const {
    const unsigned shift = pass * digit_bits;
    const unsigned bits = key_bits - shift < digit_bits ? key_bits - shift : digit_bits;
    return static_cast<unsigned>(key >> shift) & ((1U << bits) - 1);
  }
};

template <class Keys, class Values>
struct Pairs {
  Keys keys;
  Values values;
};

/// Calls pass(number, from, to) for each pass, alternating so that the last one writes to `output`.
template <class Input, class Output, class Pass>
void alternate_passes(unsigned passes, const Input& input, const Output& output, const Output& spare,
                      Pass pass) {
  const auto destination = [&](unsigned number) { return (passes - number) % 2 == 1 ? output : spare; };
  pass(0U, input, destination(0));
  for (unsigned number = 1; number < passes; ++number)
    pass(number, destination(number - 1), destination(number));
}

}  // namespace starling::primitives::detail
