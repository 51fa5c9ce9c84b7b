// How algorithms touch their inputs and outputs. They ask no more of an iterator than `iterator[index]`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "primitives/core/bits.hpp"

namespace starling::primitives::detail {

/// The value type of a call that has only keys.
struct NoValue {};

/// std::declval, which clang does not allow in device code.
template <class T>
STARLING_HOST_DEVICE const T& some();

template <class Iterator>
struct ValueOfIterator {
  using type = std::remove_cvref_t<decltype(some<Iterator>()[Index{}])>;
};

/// Prefers a declared `value_type`, since indexing may return a proxy.
template <class Iterator>
  requires requires { typename Iterator::value_type; }
struct ValueOfIterator<Iterator> {
  using type = std::remove_cv_t<typename Iterator::value_type>;
};

template <class Iterator>
using ValueOf = typename ValueOfIterator<Iterator>::type;

template <class Iterator, class Offset>
STARLING_INLINE ValueOf<Iterator> read(const Iterator& iterator, Offset index) {
  return iterator[index];
}

/// Consecutive items, aligned for the widest vector load or store that their size allows.
template <class T, unsigned size>
struct alignas(at_least(at_most(sizeof(T) * size & -(sizeof(T) * size), 16), alignof(T))) Run {
  T items[size];

  STARLING_INLINE T& operator[](unsigned place) { return items[place]; }
  STARLING_INLINE const T& operator[](unsigned place) const { return items[place]; }
};

/// Whether consecutive runs from `first` on are aligned, as `load_run` and `store_run` need with `whole`.
template <unsigned size, class Iterator, class Offset>
STARLING_INLINE bool is_aligned(const Iterator& iterator, Offset first) {
  if constexpr (std::is_pointer_v<Iterator>) {
    return reinterpret_cast<std::uintptr_t>(iterator + first) % alignof(Run<ValueOf<Iterator>, size>) == 0;
  } else {
    return true;
  }
}

/// With `whole`, the run must be aligned and lie before `end`. Without it, positions past the end repeat the
/// last item.
template <unsigned size, bool whole, class Iterator, class Offset>
STARLING_INLINE Run<ValueOf<Iterator>, size> load_run(const Iterator& input, Offset first, Offset end) {
  using Items = Run<ValueOf<Iterator>, size>;
  if constexpr (whole && std::is_pointer_v<Iterator>) {
    return *reinterpret_cast<const Items*>(input + first);
  } else {
    Items run;
    STARLING_UNROLL
    for (unsigned place = 0; place < size; ++place) {
      run[place] = read(input, whole ? first + place : at_most<Offset>(first + place, end - 1));
    }
    return run;
  }
}

template <bool whole, class Iterator, class Offset, class T, unsigned size>
STARLING_INLINE void store_run(const Iterator& output, Offset first, Offset end, const Run<T, size>& run) {
  if constexpr (whole && std::is_same_v<Iterator, T*>) {
    *reinterpret_cast<Run<T, size>*>(output + first) = run;
  } else {
    STARLING_UNROLL
    for (unsigned place = 0; place < size; ++place) {
      if (whole || first + place < end) output[first + place] = run[place];
    }
  }
}

}  // namespace starling::primitives::detail
