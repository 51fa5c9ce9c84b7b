// The temporary arrays of one call, cut from one block.
#pragma once

#include <cstdint>
#include <tuple>
#include <utility>

#include "primitives/core/bits.hpp"
#include "primitives/memory/resource.hpp"

namespace starling::primitives::detail {

/// Sizes follow capacities, never counts, so a size query holds for every count.
template <class... T>
class Temporaries {
 public:
  template <class... Size>
  explicit Temporaries(MemoryResource& resource, Size... sizes)
      : resource_(&resource),
        bytes_((alignment + ... + padded(sizeof(T) * sizes))),
        block_(resource.acquire(bytes_)) {
    if (block_ == nullptr) return;
    const auto address = reinterpret_cast<std::uintptr_t>(block_);
    [[maybe_unused]] std::byte* next = static_cast<std::byte*>(block_) + (padded(address) - address);
    arrays_ = {reinterpret_cast<T*>(std::exchange(next, next + padded(sizeof(T) * sizes)))...};
  }

  Temporaries(const Temporaries&) = delete;
  Temporaries& operator=(const Temporaries&) = delete;
  ~Temporaries() {
    if (block_ != nullptr) resource_->release(block_, bytes_);
  }

  [[nodiscard]] bool is_size_query() const { return block_ == nullptr; }
  [[nodiscard]] std::tuple<T*...> arrays() const { return arrays_; }

 private:
  static constexpr std::size_t alignment = 256;
  static std::size_t padded(std::size_t bytes) { return divide_up(bytes, alignment) * alignment; }

  MemoryResource* resource_;
  std::size_t bytes_;
  void* block_;
  std::tuple<T*...> arrays_{};
};

}  // namespace starling::primitives::detail
