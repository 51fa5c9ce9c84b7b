// A back end's memory and its one ordered queue of work, as host code sees them.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace starling::primitives {
namespace detail {

/// A small host buffer that receives asynchronous copies from the back end, one at a time.
class Mailbox {
 public:
  virtual ~Mailbox() = default;
  /// Queues a copy behind the work queued so far, and returns at once.
  virtual void request(const void* source) = 0;
  [[nodiscard]] virtual bool arrived() const = 0;
  /// Waits for the copy alone, not for work queued after it.
  [[nodiscard]] virtual const void* wait() const = 0;
};

}  // namespace detail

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
  /// Both copies wait for the queue. A GPU can also upload from any GPU's memory.
  virtual void upload(void* block, const void* host, std::size_t bytes) = 0;
  virtual void download(void* host, const void* block, std::size_t bytes) = 0;
  virtual void wait() = 0;

  /// Whether work is being captured in a graph. Memory that such work uses must outlive every replay.
  [[nodiscard]] virtual bool is_recording() const { return false; }

  /// Pinning memory is slow, so a mailbox that nobody holds is used again.
  [[nodiscard]] std::shared_ptr<detail::Mailbox> idle_mailbox(std::size_t bytes) {
    for (const auto& [size, mailbox] : mailboxes_) {
      if (size == bytes && mailbox.use_count() == 1) return mailbox;
    }
    return mailboxes_.emplace_back(bytes, make_mailbox(bytes)).second;
  }

  /// For when their sizes will not be asked for again.
  void release_idle_mailboxes() {
    std::erase_if(mailboxes_, [](const auto& entry) { return entry.second.use_count() == 1; });
  }

 private:
  [[nodiscard]] virtual std::unique_ptr<detail::Mailbox> make_mailbox(std::size_t bytes) = 0;

  std::vector<std::pair<std::size_t, std::shared_ptr<detail::Mailbox>>> mailboxes_;
};

}  // namespace starling::primitives
