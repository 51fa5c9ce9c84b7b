// Lets a caller abandon long work on the CPU. Whatever was at work is of no further use.
#pragma once

#include <atomic>
#include <functional>
#include <stdexcept>
#include <utility>

namespace starling::sim::detail {

/// While one lives, the work that its thread starts asks `is_wanted` from time to time, on that thread.
class Interruption {
 public:
  explicit Interruption(std::function<bool()> is_wanted)
      : is_wanted_(std::move(is_wanted)), outer_(std::exchange(current(), this)) {}
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption() { current() = outer_; }

  /// This thread's, or null.
  static Interruption*& current() {
    thread_local Interruption* innermost = nullptr;
    return innermost;
  }

  /// Any thread may ask.
  bool has_come() {
    if (current() == this && !has_come_) has_come_ = is_wanted_();
    return has_come_;
  }

  void throw_if_come() const {
    if (has_come_) throw std::runtime_error("interrupted");
  }

 private:
  std::function<bool()> is_wanted_;
  Interruption* outer_;
  std::atomic<bool> has_come_ = false;
};

}  // namespace starling::sim::detail
