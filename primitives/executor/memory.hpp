// A back end's memory and its one ordered queue of work, as host code sees them.
#pragma once

#include <cstddef>
#include <memory>

namespace starling::primitives {

/// A few bytes on their way to the host. One copy is in flight at a time.
class Mailbox {
 public:
  virtual ~Mailbox() = default;
  /// Queues a copy behind the work queued so far, and returns at once.
  virtual void request(const void* source) = 0;
  [[nodiscard]] virtual bool arrived() const = 0;
  /// Waits for the copy alone, not for work queued after it.
  [[nodiscard]] virtual const void* wait() const = 0;
};

class Memory {
 public:
  Memory() = default;
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  virtual ~Memory() = default;

  /// Aligned to 256 bytes and not cleared. Throws when there is no room.
  [[nodiscard]] virtual void* allocate(std::size_t bytes) = 0;
  /// Queued work that uses the block finishes first.
  virtual void release(void* block) noexcept = 0;

  /// Queued, like a kernel.
  virtual void clear(void* block, std::size_t bytes) = 0;
  /// Both copies wait for the queue.
  virtual void upload(void* block, const void* host, std::size_t bytes) = 0;
  virtual void download(void* host, const void* block, std::size_t bytes) = 0;
  virtual void wait() = 0;

  [[nodiscard]] virtual std::unique_ptr<Mailbox> make_mailbox(std::size_t bytes) = 0;
};

}  // namespace starling::primitives
