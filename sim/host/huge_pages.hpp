// Touching fresh memory in pages of 4 kB takes longer than reading a file into it.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <vector>

namespace starling::sim {

/// Only advice: where the system has no huge pages, this is a plain `reserve`.
template <class T>
void reserve_huge_pages(std::vector<T>& values, std::size_t count) {
  constexpr std::size_t page = std::size_t{2} << 20U;
  values.reserve(count);
  void* start = values.data();
  std::size_t bytes = count * sizeof(T);
  if (std::align(page, page, start, bytes) != nullptr) madvise(start, bytes / page * page, MADV_HUGEPAGE);
}

}  // namespace starling::sim
