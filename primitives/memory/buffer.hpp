// An owned array in a back end's memory. The memory must outlive it.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include "primitives/memory/memory.hpp"

namespace starling::primitives {

template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;

  /// The contents start undefined.
  Buffer(Memory& memory, std::size_t size)
      : items_(size == 0 ? nullptr : static_cast<T*>(memory.allocate(size * sizeof(T))), Release{&memory}),
        size_(size) {}

  Buffer(Memory& memory, std::span<const T> host) : Buffer(memory, host.size()) {
    if (items_) memory.upload(data(), host.data(), bytes());
  }

  [[nodiscard]] T* data() const { return items_.get(); }
  [[nodiscard]] std::size_t size() const { return items_ ? size_ : 0; }
  [[nodiscard]] std::size_t bytes() const { return size() * sizeof(T); }

  /// Queues zeroing of every byte.
  void clear() const {
    if (items_) memory().clear(data(), bytes());
  }

  /// Waits for the queue.
  [[nodiscard]] std::vector<T> download() const {
    std::vector<T> host(size());
    if (items_) memory().download(host.data(), data(), bytes());
    return host;
  }

 private:
  struct Release {
    Memory* memory;
    void operator()(T* items) const { memory->release(items); }
  };

  [[nodiscard]] Memory& memory() const { return *items_.get_deleter().memory; }

  std::unique_ptr<T, Release> items_{nullptr, Release{nullptr}};
  std::size_t size_ = 0;
};

}  // namespace starling::primitives
