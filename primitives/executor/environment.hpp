// What every algorithm is called with. It is a small value that owns nothing; each `with` gives a changed
// copy.
#pragma once

#include <limits>

#include "primitives/core/count.hpp"
#include "primitives/core/determinism.hpp"
#include "primitives/core/tuning.hpp"
#include "primitives/memory/temporaries.hpp"

namespace starling::primitives {

/// A promise that no segment is longer, which selects a faster kernel.
struct LargestSegment {
  std::uint64_t items = std::numeric_limits<std::uint64_t>::max();
};

template <class ExecutorType, class TuningType = DefaultTuning, Determinism level = Determinism::run_to_run>
class Environment {
 public:
  using Executor = ExecutorType;
  using Tuning = TuningType;
  static constexpr Determinism determinism = level;
  static constexpr bool cooperative = Executor::cooperative;

  /// Temporaries come from the executor's pool.
  explicit Environment(Executor& executor) : Environment(executor, executor.pool(), {}) {}
  Environment(Executor& executor, MemoryResource& resource, LargestSegment largest)
      : executor_(&executor), resource_(&resource), largest_(largest) {}

  [[nodiscard]] Environment with(MemoryResource& resource) const { return {*executor_, resource, largest_}; }
  [[nodiscard]] Environment with(LargestSegment largest) const { return {*executor_, *resource_, largest}; }

  template <Determinism other>
  [[nodiscard]] Environment<Executor, Tuning, other> with() const {
    return {*executor_, *resource_, largest_};
  }

  template <class OtherTuning>
  [[nodiscard]] Environment<Executor, OtherTuning, level> with() const {
    return {*executor_, *resource_, largest_};
  }

  [[nodiscard]] Executor& executor() const { return *executor_; }
  [[nodiscard]] MemoryResource& resource() const { return *resource_; }
  [[nodiscard]] std::uint64_t largest_segment() const { return largest_.items; }

 private:
  Executor* executor_;
  MemoryResource* resource_;
  LargestSegment largest_;
};

namespace detail {

template <class Size, class Env>
auto count_in(Size size, const Env& env) {
  return to_count(size, env.executor().overflow());
}

}  // namespace detail
}  // namespace starling::primitives
