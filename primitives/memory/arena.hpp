// Owns a set of arrays that live and die together, so that a struct of plain pointers can go to a kernel.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "primitives/core/portability.hpp"
#include "primitives/memory/buffer.hpp"

namespace starling::primitives::detail {

class Arena {
 public:
  explicit Arena(Memory& memory) : memory_(&memory) {}

  /// The contents start undefined.
  template <class T>
  [[nodiscard]] T* allocate(std::size_t size) {
    return reinterpret_cast<T*>(buffers_.emplace_back(*memory_, size * sizeof(T)).data());
  }

  template <class T>
  [[nodiscard]] T* allocate_zeroed(std::size_t size) {
    T* items = allocate<T>(size);
    buffers_.back().clear();
    return items;
  }

  template <class T>
  [[nodiscard]] T* allocate_copy(std::span<const T> host) {
    return reinterpret_cast<T*>(buffers_.emplace_back(*memory_, std::as_bytes(host)).data());
  }

  void release_all() { buffers_.clear(); }

 private:
  Memory* memory_;
  std::vector<Buffer<std::byte>> buffers_;
};

}  // namespace starling::primitives::detail
