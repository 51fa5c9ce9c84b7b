// Inputs that are computed as they are read. An algorithm asks no more of an input than `input[index]`.
#pragma once

#include <type_traits>
#include <utility>

#include "primitives/core/portability.hpp"

namespace starling::primitives {

/// std::declval, which clang does not allow in device code.
template <class T>
STARLING_HOST_DEVICE const T& some();

template <class Iterator>
using ValueOf = std::remove_cvref_t<decltype(some<Iterator>()[Index{}])>;

template <class T>
struct CountingIterator {
  T first;
  STARLING_INLINE T operator[](Index index) const { return first + static_cast<T>(index); }
};

template <class Iterator, class Function>
struct TransformIterator {
  Iterator input;
  Function function;
  STARLING_INLINE auto operator[](Index index) const { return function(input[index]); }
};

/// first, first + 1, ...
template <class T>
STARLING_INLINE CountingIterator<T> counting(T first) {
  return {first};
}

/// function(input[0]), function(input[1]), ... The function may be called more than once for an item.
template <class Iterator, class Function>
STARLING_INLINE TransformIterator<Iterator, Function> transform(Iterator input, Function function) {
  return {input, function};
}

/// An output that keeps nothing.
struct Discard {
  STARLING_INLINE Discard operator[](Index /*index*/) const { return {}; }
  template <class T>
  STARLING_INLINE Discard& operator=(const T& /*value*/) {
    return *this;
  }
};

}  // namespace starling::primitives
