// The counterpart of CudaExecutor for machines with no GPU: it runs the kernels' own source.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstring>
#include <functional>
#include <numeric>
#include <random>
#include <vector>

#include "primitives/executor/tight_shared.hpp"
#include "primitives/executor/workspace.hpp"
#include "primitives/memory/host_memory.hpp"
#include "tests/emulator/scheduler.hpp"

namespace starling::tests {

class EmulatedExecutor : public simt::Workspace<simt::HostMemory> {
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

  template <class Size, class Body>
  void for_each(Size count, Body body) {
    const auto items = simt::to_count(count, overflow()).value();
    std::vector<std::remove_const_t<decltype(items)>> order(items);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, random_);
    for (const auto item : order) body(item);
  }

  [[nodiscard]] static std::function<void()> record(std::function<void()> queue_work) { return queue_work; }

  template <class Kernel>
  void launch(const Kernel& kernel, std::uint64_t useful_blocks) {
    using Shared = simt::TightShared<Kernel>;  // its tables fill up sooner
    const auto body = [&](const EmulatedContext& context, void* shared) {
      kernel(context, *static_cast<Shared*>(shared));
    };
    run_grid({static_cast<unsigned>(std::clamp<std::uint64_t>(useful_blocks, 1, most_blocks)),
              Kernel::threads, sizeof(Shared), body},
             random_());
  }

  /// Few, so that tests meet both kinds of board.
  [[nodiscard]] std::span<std::uint64_t> standing_words() { return standing_; }

  unsigned allocations = 0;
  unsigned waits = 0;

 private:
  /// Each executor of a program has another schedule, and each run of the program the same ones.
  static std::uint64_t next_seed() {
    static std::atomic<std::uint64_t> seed = 0;
    return ++seed;
  }

  std::mt19937_64 random_;
  std::vector<std::uint64_t> standing_ = std::vector<std::uint64_t>(40);
};

}  // namespace starling::tests
