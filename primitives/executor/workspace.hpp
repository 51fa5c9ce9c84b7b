// What every executor adds to its back end's memory: a pool of temporaries and a record of overflows.
//
// An executor also has the means to run code:
//
//   for_each(count, body)   calls body(index) for each index, in any order
//   record(queue_work)      returns a function that queues the same work again, as cheaply as can be
//   cooperative             true if it also has launch(kernel, blocks), for kernels written in warps
#pragma once

#include "primitives/core/count.hpp"
#include "primitives/memory/resource.hpp"

namespace starling::primitives::detail {

template <class BackEndMemory>
class Workspace : public BackEndMemory {
 public:
  template <class... Argument>
  explicit Workspace(Argument... arguments) : BackEndMemory(arguments...) {
    overflow_.clear();
  }

  /// Waits for the queue. Throws a CapacityError if a count was above its capacity since the last call.
  void finish() {
    const Overflow latest = overflow_.download().front();
    if (latest.count == 0) return;
    overflow_.clear();
    throw CapacityError(latest.count, latest.capacity);
  }

  [[nodiscard]] MemoryResource& pool() { return pool_; }
  [[nodiscard]] Overflow* overflow() const { return overflow_.data(); }

 private:
  Pool pool_{*this};
  Buffer<Overflow> overflow_{*this, 1};
};

}  // namespace starling::primitives::detail
