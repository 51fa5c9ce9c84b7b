// Touching fresh memory in pages of 4 kB takes longer than reading a file into it.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <vector>

namespace starling::sim {

/// Only advice, which a system with no huge pages ignores.
inline void ask_for_huge_pages(void* start, std::size_t bytes) {
  constexpr std::size_t page = std::size_t{2} << 20U;
  if (std::align(page, page, start, bytes) != nullptr) madvise(start, bytes / page * page, MADV_HUGEPAGE);
}

template <class T>
void reserve_huge_pages(std::vector<T>& values, std::size_t count) {
  values.reserve(count);
  ask_for_huge_pages(values.data(), count * sizeof(T));
}

}  // namespace starling::sim
