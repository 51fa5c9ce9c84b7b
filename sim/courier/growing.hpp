// An array in back-end memory that grows as it must, and then loses its contents.
#pragma once

#include <span>

#include "primitives/memory/buffer.hpp"

namespace starling::sim::detail {

template <class T>
class Growing {
 public:
  explicit Growing(primitives::Memory& memory) : memory_(&memory) {}

  T* hold(std::size_t size) {
    if (size <= items_.size()) return data();
    items_ = {};  // so that the two never exist at once
    items_ = {*memory_, size + size / 8};
    return data();
  }

  T* upload(std::span<const T> host) {
    hold(host.size());
    if (!host.empty()) memory_->upload(data(), host.data(), host.size_bytes());
    return data();
  }

  [[nodiscard]] T* data() const { return items_.data(); }
  [[nodiscard]] std::size_t size() const { return items_.size(); }

 private:
  primitives::Memory* memory_;
  primitives::Buffer<T> items_;
};

}  // namespace starling::sim::detail
