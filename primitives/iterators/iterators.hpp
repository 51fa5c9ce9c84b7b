// Inputs that are computed as they are read, and outputs that are rearranged as they are written.
#pragma once

#include "primitives/iterators/access.hpp"

namespace starling::primitives {
namespace detail {

/// Gives an iterator `+`, as in `offsets + 1`.
struct Shiftable {};

template <class Iterator>
struct ShiftedIterator : Shiftable {
  using value_type = ValueOf<Iterator>;
  Iterator base;
  std::uint64_t shift;

  STARLING_INLINE decltype(auto) operator[](std::uint64_t index) const { return base[index + shift]; }
};

template <class Iterator>
  requires std::is_base_of_v<Shiftable, Iterator>
STARLING_INLINE ShiftedIterator<Iterator> operator+(const Iterator& iterator, std::uint64_t shift) {
  return {{}, iterator, shift};
}

template <class T>
struct CountingIterator : Shiftable {
  T first;
  STARLING_INLINE T operator[](std::uint64_t index) const { return first + static_cast<T>(index); }
};

template <class T>
struct ConstantIterator : Shiftable {
  T value;
  STARLING_INLINE T operator[](std::uint64_t /*index*/) const { return value; }
};

template <class Iterator, class Function>
struct TransformIterator : Shiftable {
  Iterator input;
  Function function;

  template <class Offset>
  STARLING_INLINE auto operator[](Offset index) const {
    return function(read(input, index));
  }
};

template <class Iterator, class Function>
struct TransformOutput : Shiftable {
  using value_type = ValueOf<Iterator>;
  Iterator output;
  Function function;

  struct Reference {
    Iterator output;
    Function function;
    std::uint64_t index;

    template <class T>
    STARLING_INLINE Reference& operator=(const T& value) {
      output[index] = function(value);
      return *this;
    }
  };

  STARLING_INLINE Reference operator[](std::uint64_t index) const { return {output, function, index}; }
};

template <class Iterator, class Places>
struct PermutationIterator : Shiftable {
  using value_type = ValueOf<Iterator>;
  Iterator items;
  Places places;

  template <class Offset>
  STARLING_INLINE decltype(auto) operator[](Offset index) const {
    return items[read(places, index)];
  }
};

struct DiscardIterator : Shiftable {
  STARLING_INLINE DiscardIterator operator[](std::uint64_t /*index*/) const { return {}; }

  template <class T>
  STARLING_INLINE DiscardIterator& operator=(const T& /*value*/) {
    return *this;
  }
};

}  // namespace detail

/// first, first + 1, ...
template <class T>
STARLING_INLINE detail::CountingIterator<T> counting(T first) {
  return {{}, first};
}

template <class T>
STARLING_INLINE detail::ConstantIterator<T> constant(T value) {
  return {{}, value};
}

/// function(input[0]), function(input[1]), ... The function may be called more than once for an item.
template <class Iterator, class Function>
STARLING_INLINE detail::TransformIterator<Iterator, Function> transform(Iterator input, Function function) {
  return {{}, input, function};
}

/// Writing x at place i sets output[i] to function(x).
template <class Iterator, class Function>
STARLING_INLINE detail::TransformOutput<Iterator, Function> transform_output(Iterator output,
                                                                             Function function) {
  return {{}, output, function};
}

/// items[places[0]], items[places[1]], ..., to read or to write.
template <class Iterator, class Places>
STARLING_INLINE detail::PermutationIterator<Iterator, Places> permutation(Iterator items, Places places) {
  return {{}, items, places};
}

/// An output that keeps nothing.
STARLING_INLINE detail::DiscardIterator discard() { return {}; }

}  // namespace starling::primitives
