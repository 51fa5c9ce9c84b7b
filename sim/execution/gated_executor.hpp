// An executor whose work happens only if a flag in back-end memory is set when its turn comes. That gives a
// recorded step its branches. CUDA's conditional graph nodes only save time, where it has them.
#pragma once

#include <cstdint>

#include "primitives/executor/environment.hpp"
#include "primitives/executor/tight_shared.hpp"

namespace starling::sim::detail {

template <class Body>
struct GatedBody {
  const bool* flag;
  Body body;

  [[nodiscard]] STARLING_DEVICE bool has_work() const { return *flag; }

  template <class Offset>
  STARLING_DEVICE void operator()(Offset item) const {
    if (*flag) body(item);
  }
};

template <class Kernel>
struct GatedKernel {
  static constexpr unsigned threads = Kernel::threads;
  static constexpr unsigned blocks_per_multiprocessor = Kernel::blocks_per_multiprocessor;
  using Shared = typename Kernel::Shared;
  using TightShared = simt::TightShared<Kernel>;

  const bool* flag;
  Kernel kernel;

  template <class Context, class Either>
  STARLING_DEVICE void operator()(const Context& context, Either& shared) const {
    if (*flag) kernel(context, shared);
  }
};

/// Only a launch of one thread may change the flag.
template <class Executor>
class GatedExecutor {
 public:
  using Inner = Executor;
  static constexpr bool cooperative = Executor::cooperative;

  GatedExecutor(Executor& executor, const bool* flag) : executor_(&executor), flag_(flag) {}

  /// For the work queued from now on.
  void use_flag(const bool* flag) { flag_ = flag; }

  /// False if the host can see that the flag is off. On the CPU an algorithm does some of its work outside
  /// any launch, so its caller must ask first.
  [[nodiscard]] bool may_run() const { return cooperative || *flag_; }

  template <class Size, class Body>
  void for_each(Size count, Body body) const {
    if constexpr (cooperative) {
      executor_->for_each(count, GatedBody<Body>{flag_, body});
    } else if (*flag_) {
      executor_->for_each(count, body);
    }
  }

  template <class Offset, class Body>
  void for_each_task(Offset tasks, const Body& body) const {
    if (*flag_) executor_->for_each_task(tasks, body);
  }

  template <class Kernel>
  void launch(const Kernel& kernel, std::uint64_t useful_blocks) const {
    executor_->launch(GatedKernel<Kernel>{flag_, kernel}, useful_blocks);
  }

  [[nodiscard]] primitives::Memory& memory() const { return *executor_; }
  [[nodiscard]] primitives::MemoryResource& pool() const { return executor_->pool(); }
  [[nodiscard]] simt::Overflow* overflow() const { return executor_->overflow(); }

 private:
  Executor* executor_;
  const bool* flag_;
};

}  // namespace starling::sim::detail
