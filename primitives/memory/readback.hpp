// A future for one value in back-end memory. It comes through pinned memory and does not stall the queue.
#pragma once

#include <cstring>
#include <memory>
#include <type_traits>

#include "primitives/memory/memory.hpp"

namespace starling::primitives {

template <class T>
class Readback {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  /// Asks for the value as it is once the work queued so far is done.
  Readback(Memory& memory, const T* source) : mailbox_(memory.idle_mailbox(sizeof(T))) {
    mailbox_->request(source);
  }

  [[nodiscard]] bool arrived() const { return mailbox_->arrived(); }

  /// Waits for this value alone, not for work queued after it.
  [[nodiscard]] T wait() const {
    T value;
    std::memcpy(&value, mailbox_->wait(), sizeof(T));
    return value;
  }

 private:
  std::shared_ptr<detail::Mailbox> mailbox_;
};

}  // namespace starling::primitives
