// Runs work on the CPU's threads, before each call returns.
#pragma once

#include <functional>

#include "primitives/executor/workspace.hpp"
#include "primitives/memory/host_memory.hpp"

namespace starling::primitives {

class CpuExecutor : public detail::Workspace<detail::HostMemory> {
 public:
  static constexpr bool cooperative = false;

  template <class Size, class Body>
  void for_each(Size count, Body body) {
    const auto items = detail::to_count(count, overflow()).value();
    using Offset = std::remove_const_t<decltype(items)>;
    constexpr Offset most_batches = 64;
    constexpr Offset smallest_batch = 64;
    const Offset batch = detail::at_least(items / most_batches, smallest_batch);
#pragma omp parallel for schedule(dynamic, batch) firstprivate(body) if (items > 4 * smallest_batch)
    for (Offset item = 0; item < items; ++item) body(item);
  }

  [[nodiscard]] static std::function<void()> record(std::function<void()> queue_work) { return queue_work; }

  /// Like `for_each`, for tasks that are large enough to be scheduled one at a time.
  template <class Offset, class Body>
  void for_each_task(Offset tasks, const Body& body) {
#pragma omp parallel for schedule(dynamic) if (tasks > 1)
    for (Offset task = 0; task < tasks; ++task) body(task);
  }
};

}  // namespace starling::primitives
