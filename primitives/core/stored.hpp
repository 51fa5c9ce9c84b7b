// Arguments that live in back-end memory and are read when the work runs, not when it is queued.
#pragma once

#include <concepts>
#include <cstdint>
#include <stdexcept>
#include <string>

#include "primitives/core/portability.hpp"

namespace starling::primitives {

template <class T>
struct Stored {
  const T* address;
};

/// A count in back-end memory, of which the host knows only the capacity. A call that finds more items than
/// the capacity stores their true number, but writes only those that fit.
template <std::integral T>
struct StoredCount {
  static_assert(sizeof(T) == 4 || sizeof(T) == 8, "a stored count has 32 or 64 bits");
  T* address;
  std::uint64_t capacity;
};

template <class T>
Stored<T> stored(const T* address) {
  return {address};
}

template <std::integral T>
StoredCount<T> stored(T* address, std::uint64_t capacity) {
  return {address, capacity};
}

struct CapacityError : std::length_error {
  CapacityError(std::uint64_t found, std::uint64_t room)
      : std::length_error("a count of " + std::to_string(found) + " is above its capacity of " +
                          std::to_string(room)),
        count(found),
        capacity(room) {}

  std::uint64_t count;
  std::uint64_t capacity;
};

namespace detail {

template <class T>
STARLING_INLINE T value_of(const T& value) {
  return value;
}

template <class T>
STARLING_INLINE T value_of(const Stored<T>& value) {
  return *value.address;
}

template <class Argument>
struct Unstored {
  using type = Argument;
};

template <class T>
struct Unstored<Stored<T>> {
  using type = T;
};

}  // namespace detail
}  // namespace starling::primitives
