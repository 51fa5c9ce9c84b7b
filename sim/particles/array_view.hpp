// Arrays whose type of number is known only at run time: other programs', and those of the field table.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "sim/device.hpp"
#include "sim/math/vector.hpp"

namespace starling::sim::detail {

enum class Element : std::uint8_t { float16, bfloat16, float32, float64, uint8, uint16, uint32, uint64 };

constexpr bool is_integer(Element element) { return element >= Element::uint8; }

constexpr std::size_t bytes_of(Element element) {
  constexpr std::size_t sizes[] = {2, 2, 4, 8, 1, 2, 4, 8};
  return sizes[static_cast<int>(element)];
}

/// Calls use(T{}) with the C++ type of any element but the two of 16-bit floating point, which have none.
template <class Use>
auto with_element(Element element, const Use& use) {
  if (element == Element::float64) return use(double{});
  if (element == Element::float32) return use(float{});
  if (element == Element::uint8) return use(std::uint8_t{});
  if (element == Element::uint16) return use(std::uint16_t{});
  if (element == Element::uint32) return use(std::uint32_t{});
  return use(std::uint64_t{});
}

/// A sign, an exponent and then `fraction_bits`, as in IEEE 754.
STARLING_INLINE double from_sixteen_bits(unsigned bits, int fraction_bits) {
  const int top_exponent = (1 << (15 - fraction_bits)) - 1;
  const int exponent = static_cast<int>(bits >> fraction_bits) & top_exponent;
  const unsigned one = 1U << fraction_bits;
  const double digits = (bits & (one - 1)) + (exponent > 0 ? one : 0);
  if (exponent == top_exponent) return infinity;
  return std::ldexp(bits >> 15U != 0 ? -digits : digits,
                    maximum(exponent, 1) - top_exponent / 2 - fraction_bits);
}

/// Strides count elements. On the host they must not be negative.
struct ArrayView {
  const void* data = nullptr;
  Element element = Element::float64;
  Device device = Device::cpu;
  std::size_t rows = 0;
  std::ptrdiff_t row_stride = 1;
  std::ptrdiff_t column_stride = 0;

  [[nodiscard]] STARLING_INLINE double at(Index row, int column = 0) const {
    const std::ptrdiff_t place = row * row_stride + column * column_stride;
    if (element == Element::float16 || element == Element::bfloat16) {
      return from_sixteen_bits(static_cast<const std::uint16_t*>(data)[place],
                               element == Element::float16 ? 10 : 7);
    }
    if (element == Element::float64) return number_at<double>(place);
    if (element == Element::float32) return number_at<float>(place);
    if (element == Element::uint8) return number_at<std::uint8_t>(place);
    if (element == Element::uint16) return number_at<std::uint16_t>(place);
    return element == Element::uint32 ? number_at<std::uint32_t>(place) : number_at<std::uint64_t>(place);
  }

  /// With no branch between them, the three loads overlap.
  [[nodiscard]] STARLING_INLINE Vector3d vector_at(Index row) const {
    if (element == Element::float64) return vector_of<double>(row);
    if (element == Element::float32) return vector_of<float>(row);
    return {at(row, 0), at(row, 1), at(row, 2)};
  }

 private:
  template <class T>
  [[nodiscard]] STARLING_INLINE double number_at(std::ptrdiff_t place) const {
    return static_cast<double>(static_cast<const T*>(data)[place]);
  }

  template <class T>
  [[nodiscard]] STARLING_INLINE Vector3d vector_of(Index row) const {
    const T* const first = static_cast<const T*>(data) + row * row_stride;
    return {first[0], first[column_stride], first[2 * column_stride]};
  }
};

/// Without gaps, in single or double precision.
struct OutputArray {
  void* data = nullptr;
  Element element = Element::float64;
  Device device = Device::cpu;

  STARLING_INLINE void put(std::size_t place, double value) const {
    if (element == Element::float64) {
      static_cast<double*>(data)[place] = value;
    } else {
      static_cast<float*>(data)[place] = static_cast<float>(value);
    }
  }
};

}  // namespace starling::sim::detail
