// Item counts that may live in back-end memory, so that one kernel's result sizes the next kernel's work
// without a visit to the host.
#pragma once

#include "primitives/core/portability.hpp"

namespace starling::primitives {

/// How many items to process: a host value, or a value in back-end memory with a capacity that the host
/// knows. A stored value above the capacity reads as the capacity.
class Count {
 public:
  // NOLINTNEXTLINE(google-explicit-constructor): a plain number is a count
  STARLING_HOST_DEVICE Count(Index value) : capacity_(value) {}
  STARLING_HOST_DEVICE Count(const Index* stored, Index capacity) : stored_(stored), capacity_(capacity) {}

  [[nodiscard]] STARLING_HOST_DEVICE Index capacity() const { return capacity_; }

  /// Only code that runs on the back end may ask.
  [[nodiscard]] STARLING_HOST_DEVICE Index value() const {
    return stored_ != nullptr && *stored_ < capacity_ ? *stored_ : capacity_;
  }

 private:
  const Index* stored_ = nullptr;
  Index capacity_;
};

/// Where a producer leaves the number of items that it found. Past the capacity it keeps counting and stops
/// writing, so the stored value is the room that was needed.
struct CountOutput {
  Index* stored;
  Index capacity;

  // NOLINTNEXTLINE(google-explicit-constructor): one primitive's output count is the next one's input
  STARLING_HOST_DEVICE operator Count() const { return {stored, capacity}; }
};

template <class Integer>
STARLING_HOST_DEVICE constexpr Integer divide_up(Integer items, Integer group) {
  return items / group + (items % group != 0 ? 1 : 0);
}

}  // namespace starling::primitives
