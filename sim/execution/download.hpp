// Reads back-end memory on the host. Both forms wait for the queue.
#pragma once

#include <vector>

#include "primitives/memory/memory.hpp"

namespace starling::sim::detail {

template <class T>
std::vector<T> downloaded(primitives::Memory& memory, const T* array, std::size_t size) {
  std::vector<T> values(size);
  if (size > 0) memory.download(values.data(), array, size * sizeof(T));
  return values;
}

template <class T>
T downloaded(primitives::Memory& memory, const T* value) {
  return downloaded(memory, value, 1).front();
}

}  // namespace starling::sim::detail
