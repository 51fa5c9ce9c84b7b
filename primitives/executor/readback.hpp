// Brings one value to the host through pinned memory without stalling the queue.
#pragma once

#include <cstring>
#include <memory>
#include <type_traits>

#include "primitives/executor/memory.hpp"

namespace starling::primitives {

/// Reusable. For several values in flight, keep several.
template <class T>
class Readback {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  explicit Readback(Memory& memory) : mailbox_(memory.make_mailbox(sizeof(T))) {}

  /// Asks for the value as it is once the work queued so far is done.
  void request(const T* source) { mailbox_->request(source); }

  [[nodiscard]] bool arrived() const { return mailbox_->arrived(); }

  [[nodiscard]] T wait() const {
    T value;
    std::memcpy(&value, mailbox_->wait(), sizeof(T));
    return value;
  }

 private:
  std::unique_ptr<Mailbox> mailbox_;
};

}  // namespace starling::primitives
