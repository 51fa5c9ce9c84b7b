// Runs work on the CPU's threads. An executor is a back end's `Memory` plus the means to run code there:
//
//   for_each(count, body)   calls body(index) for each index, in any order
//   record(queue_work)      returns a function that queues the same work again, as cheaply as can be
//   cooperative             true if it also has launch(kernel, blocks), for kernels written in warps
#pragma once

#include <algorithm>
#include <functional>

#include "primitives/core/count.hpp"
#include "primitives/executor/host_memory.hpp"

namespace starling::primitives {

class CpuExecutor : public HostMemory {
 public:
  static constexpr bool cooperative = false;

  template <class Body>
  void for_each(Count count, Body body) {
    constexpr Index most_batches = 64;
    constexpr Index smallest_batch = 64;
    const Index items = count.value();
    const Index batch = std::max(smallest_batch, items / most_batches);
#pragma omp parallel for schedule(dynamic, batch) firstprivate(body) if (items > 4 * smallest_batch)
    for (Index item = 0; item < items; ++item) body(item);
  }

  [[nodiscard]] static std::function<void()> record(std::function<void()> queue_work) { return queue_work; }

  /// Like `for_each`, for items that are each worth a thread.
  template <class Body>
  void for_each_task(Index tasks, const Body& body) {
#pragma omp parallel for schedule(dynamic) if (tasks > 1)
    for (Index task = 0; task < tasks; ++task) body(task);
  }
};

}  // namespace starling::primitives
