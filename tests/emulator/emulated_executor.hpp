// The counterpart of CudaExecutor for machines with no GPU: it runs the kernels' own source.
#pragma once

#include <algorithm>
#include <cstring>
#include <functional>
#include <numeric>
#include <random>
#include <vector>

#include "primitives/core/count.hpp"
#include "primitives/executor/host_memory.hpp"
#include "tests/emulator/scheduler.hpp"

namespace starling::tests {

class EmulatedExecutor : public primitives::HostMemory {
 public:
  static constexpr bool cooperative = true;
  static constexpr Index most_blocks = 5;

  EmulatedExecutor() : random_(next_seed()) {}

  [[nodiscard]] void* allocate(std::size_t bytes) override {
    ++allocations;
    return std::memset(HostMemory::allocate(bytes), poison, bytes);
  }

  void download(void* host, const void* block, std::size_t bytes) override {
    wait();
    HostMemory::download(host, block, bytes);
  }

  void wait() override { ++waits; }

  template <class Body>
  void for_each(primitives::Count count, Body body) {
    std::vector<Index> order(count.value());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, random_);
    for (const Index item : order) body(item);
  }

  [[nodiscard]] static std::function<void()> record(std::function<void()> queue_work) { return queue_work; }

  template <class Kernel>
  void launch(const Kernel& kernel, Index useful_blocks) {
    using Shared = typename Kernel::Shared;
    const auto body = [&](const EmulatedContext& context, void* shared) {
      kernel(context, *static_cast<Shared*>(shared));
    };
    run_grid({std::clamp(useful_blocks, Index{1}, most_blocks), Kernel::threads, sizeof(Shared), body},
             random_());
  }

  unsigned allocations = 0;
  unsigned waits = 0;

 private:
  /// Each executor of a program has another schedule, and each run of the program the same ones.
  static std::uint64_t next_seed() {
    static std::uint64_t seed = 0;
    return ++seed;
  }

  std::mt19937_64 random_;
};

}  // namespace starling::tests
