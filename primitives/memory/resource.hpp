// Where an algorithm's temporaries come from. A call takes one block, and is done with it once the work that
// it queued has run.
#pragma once

#include <algorithm>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <vector>

#include "primitives/memory/buffer.hpp"

namespace starling::primitives {

class MemoryResource {
 public:
  virtual ~MemoryResource() = default;
  /// A block of any alignment for the work about to be queued. Null means that no work is to be queued.
  [[nodiscard]] virtual void* acquire(std::size_t bytes) = 0;
  /// The work is queued but may not have run: only work behind it on the same queue may use the block.
  virtual void release(void* /*block*/, std::size_t /*bytes*/) noexcept {}
};

/// Runs nothing, and finds the storage that suffices for every call made with it.
class SizeQuery final : public MemoryResource {
 public:
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  [[nodiscard]] void* acquire(std::size_t bytes) override {
    bytes_ = std::max(bytes_, bytes);
    return nullptr;
  }

 private:
  std::size_t bytes_ = 0;
};

/// Back-end memory that the caller owns.
class Storage final : public MemoryResource {
 public:
  Storage(void* block, std::size_t bytes) : block_(block), bytes_(block != nullptr ? bytes : 0) {}

  [[nodiscard]] void* acquire(std::size_t bytes) override {
    if (bytes <= bytes_) return block_;
    throw std::length_error("the call needs " + std::to_string(bytes) +
                            " bytes of temporary storage and was given " + std::to_string(bytes_));
  }

 private:
  void* block_;
  std::size_t bytes_;
};

namespace detail {

/// Calls on one queue run in order, so they all share the largest block that any has needed.
class Pool final : public MemoryResource {
 public:
  explicit Pool(Memory& memory) : memory_(&memory) {}

  [[nodiscard]] void* acquire(std::size_t bytes) override {
    const bool is_recording = memory_->is_recording();
    if (bytes > block_.size()) {
      // A recorded graph may still use the old block. Freeing also waits for the queue, which is forbidden
      // while recording.
      if (is_recorded_ || is_recording) retired_.push_back(std::move(block_));
      block_ = {};
      block_ = Buffer<std::byte>(*memory_, bytes);
      is_recorded_ = false;
    }
    is_recorded_ = is_recorded_ || is_recording;
    return block_.data();
  }

 private:
  Memory* memory_;
  Buffer<std::byte> block_;
  bool is_recorded_ = false;
  std::vector<Buffer<std::byte>> retired_;  ///< Recordings may still use these.
};

}  // namespace detail
}  // namespace starling::primitives
