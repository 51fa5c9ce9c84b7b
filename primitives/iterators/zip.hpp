// Several sequences side by side, read and written as tuples.
#pragma once

#include <cstddef>
#include <utility>

#include "primitives/iterators/iterators.hpp"

namespace starling::primitives {

/// Unlike std::tuple it is trivially copyable, and so can pass between threads.
template <class First, class... Rest>
struct Tuple {
  First first;
  Tuple<Rest...> rest;

  Tuple() = default;
  // NOLINTNEXTLINE(google-explicit-constructor): `Rest` is never empty
  STARLING_INLINE Tuple(const First& head, const Rest&... tail) : first(head), rest(tail...) {}
  bool operator==(const Tuple&) const = default;
};

template <class Only>
struct Tuple<Only> {
  Only first;

  Tuple() = default;
  STARLING_INLINE explicit Tuple(const Only& only) : first(only) {}
  bool operator==(const Tuple&) const = default;
};

template <std::size_t place, class... T>
STARLING_INLINE const auto& get(const Tuple<T...>& tuple) {
  if constexpr (place == 0) {
    return tuple.first;
  } else {
    return get<place - 1>(tuple.rest);
  }
}

namespace detail {

template <class Places, class... Iterators>
struct ZipIterator;

template <std::size_t... place, class... Iterators>
struct ZipIterator<std::index_sequence<place...>, Iterators...> : Shiftable {
  using value_type = Tuple<ValueOf<Iterators>...>;
  Tuple<Iterators...> parts;

  struct Reference {
    Tuple<Iterators...> parts;
    std::uint64_t index;

    // NOLINTNEXTLINE(google-explicit-constructor): it stands for the value
    STARLING_INLINE operator value_type() const { return value_type(read(get<place>(parts), index)...); }

    template <class... T>
    STARLING_INLINE Reference& operator=(const Tuple<T...>& values) {
      (static_cast<void>(get<place>(parts)[index] = get<place>(values)), ...);
      return *this;
    }
  };

  STARLING_INLINE Reference operator[](std::uint64_t index) const { return {parts, index}; }
};

}  // namespace detail

template <class... Iterators>
STARLING_INLINE auto zip(Iterators... iterators) {
  return detail::ZipIterator<std::index_sequence_for<Iterators...>, Iterators...>{
      {}, Tuple<Iterators...>(iterators...)};
}

}  // namespace starling::primitives
