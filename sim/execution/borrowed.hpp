// Room borrowed from arrays whose contents are dead for part of a step. What does not fit gets its own.
#pragma once

#include <cstddef>
#include <span>

#include "primitives/core/bits.hpp"
#include "primitives/memory/arena.hpp"
#include "primitives/memory/resource.hpp"

namespace starling::sim::detail {

class BorrowedArena {
 public:
  static constexpr std::size_t alignment = 256;

  BorrowedArena(primitives::Memory& memory, std::span<std::byte> block) : block_(block), own_(memory) {}

  template <class T>
  [[nodiscard]] T* allocate(std::size_t size) {
    const std::size_t first = simt::divide_up(used_, alignment) * alignment;
    if (first + size * sizeof(T) > block_.size()) return own_.allocate<T>(size);
    used_ = first + size * sizeof(T);
    return reinterpret_cast<T*>(block_.data() + first);
  }

  void release_all() {
    used_ = 0;
    own_.release_all();
  }

 private:
  std::span<std::byte> block_;
  std::size_t used_ = 0;
  simt::Arena own_;
};

/// For an algorithm's temporaries.
class BorrowedResource final : public primitives::MemoryResource {
 public:
  BorrowedResource(primitives::MemoryResource& pool, std::span<std::byte> block)
      : pool_(&pool), block_(block) {}

  [[nodiscard]] void* acquire(std::size_t bytes) override {
    return bytes <= block_.size() ? block_.data() : pool_->acquire(bytes);
  }

 private:
  primitives::MemoryResource* pool_;
  std::span<std::byte> block_;
};

}  // namespace starling::sim::detail
