// Queues work on a GPU stream. Grids are sized by capacity and loop over the count, which only the GPU knows.
//
// A cooperative kernel is a struct with `threads`, `blocks_per_multiprocessor` (which caps its registers), a
// `Shared` type, and `operator()(context, shared)`. It must work with any number of blocks.
#pragma once

#include <cstddef>

#include "primitives/executor/cuda_context.cuh"
#include "primitives/executor/cuda_graph.hpp"
#include "primitives/executor/cuda_launcher.hpp"
#include "primitives/executor/tight_shared.hpp"
#include "primitives/executor/workspace.hpp"
#include "primitives/memory/cuda_memory.hpp"

namespace starling::primitives {
namespace detail {

/// Programmatic dependent launch: waits until the previous kernel's results are visible, then lets the next
/// kernel be set up while this one runs. That hides most of the gap between short kernels.
__device__ inline void follow_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

inline constexpr unsigned for_each_threads = 128;

/// Such a body can tell once for all its items.
template <class Body>
concept MayLackWork = requires { &Body::has_work; };

template <class Offset, class Body>
__global__ void __launch_bounds__(for_each_threads) for_each_kernel(Count<Offset> count, Body body) {
  follow_previous_kernel();
  if constexpr (MayLackWork<Body>) {
    if (!body.has_work()) return;
  }
  const std::size_t items = count.value();
  const std::size_t stride = std::size_t{gridDim.x} * for_each_threads;
  for (std::size_t item = blockIdx.x * for_each_threads + threadIdx.x; item < items; item += stride) {
    body(static_cast<Offset>(item));
  }
}

template <class Handle>
__global__ void set_condition([[maybe_unused]] Handle handle, [[maybe_unused]] const bool* flag) {
#if CUDART_VERSION >= 12040
  cudaGraphSetConditional(handle, *flag ? 1 : 0);
#endif
}

#ifdef __CUDA_ARCH__
inline constexpr int compiled_architecture = __CUDA_ARCH__ / 10;
#else
inline constexpr int compiled_architecture = 0;
#endif

template <class Kernel>
using SharedHere =
    std::conditional_t<has_tight_shared(compiled_architecture), TightShared<Kernel>, typename Kernel::Shared>;

/// Turing is the smallest card: its multiprocessor holds 1,024 threads and 64 KB of shared memory (CUDA C++
/// Programming Guide, "Compute Capabilities"). Every build without a card, and so CI, compiles for it.
template <class Kernel>
constexpr unsigned resident_blocks() {
  unsigned wanted = Kernel::blocks_per_multiprocessor;
  if constexpr (requires { SharedHere<Kernel>::blocks_per_multiprocessor; })
    wanted = SharedHere<Kernel>::blocks_per_multiprocessor;
#if __CUDA_ARCH__ == 750
  static_assert(Kernel::threads <= 1024, "a block has more threads than Turing holds");
  static_assert(sizeof(TightShared<Kernel>) <= 64 * 1024, "a block has more shared memory than Turing");
  return at_most(wanted, 1024 / Kernel::threads);
#else
  return wanted;
#endif
}

/// From Hopper on the address depends on the block's place in its cluster, and the compiler reads that from a
/// slow register again at each use. It cannot do so with the result of a shuffle.
__device__ inline void* shared_memory() {
  extern __shared__ __align__(16) std::byte shared[];
  if constexpr (compiled_architecture < 90) return shared;
  const auto address = static_cast<std::uint32_t>(__cvta_generic_to_shared(shared));
  return __builtin_assume_aligned(__cvta_shared_to_generic(CudaContext::shuffle_word(address, 0)), 16);
}

template <class Kernel>
__global__ void __launch_bounds__(Kernel::threads, resident_blocks<Kernel>())
    cooperative_kernel(const __grid_constant__ Kernel kernel) {
  const CudaContext context{};
  void* const shared = shared_memory();
  follow_previous_kernel();
  kernel(context, *static_cast<SharedHere<Kernel>*>(shared));
}

}  // namespace detail

/// Uses the GPU that is current when it is made, which must be current at each call too.
class CudaExecutor : public detail::Workspace<detail::CudaMemory> {
 public:
  static constexpr bool cooperative = true;

  /// With a stream of its own.
  CudaExecutor() { standing_.clear(); }
  /// The stream stays the caller's, and must outlive the executor.
  explicit CudaExecutor(cudaStream_t stream) : Workspace(stream) { standing_.clear(); }

  template <class Size, class Body>
  void for_each(Size size, Body body) {
    auto count = detail::to_count(size, overflow());
    using Offset = typename decltype(count)::Offset;
    // More waves even out items of unequal cost, but take longer to find that there is nothing to do.
    constexpr unsigned waves = detail::MayLackWork<Body> ? 2 : 8;
    void* arguments[] = {&count, &body};
    launcher_.launch({reinterpret_cast<const void*>(&detail::for_each_kernel<Offset, Body>),
                      detail::for_each_threads, 0, 0},
                     detail::divide_up(count.capacity(), detail::for_each_threads), waves, arguments,
                     stream());
  }

  [[nodiscard]] std::function<void()> record(const std::function<void()>& queue_work) const {
    return detail::record_graph(stream(), queue_work);
  }

  /// A replay may leave the work out if the flag, in device memory, is off. So it must do nothing in that
  /// case.
  void skip_unless(const bool* flag, const std::function<void()>& queue_work) const {
    detail::record_conditional(
        stream(),
        [&](unsigned long long handle) { detail::set_condition<<<1, 1, 0, stream()>>>(handle, flag); },
        queue_work);
  }

  /// Starts as many blocks as fill the card, but at least one and no more than `useful_blocks`.
  template <class Kernel>
  void launch(Kernel kernel, std::uint64_t useful_blocks) {
    void* arguments[] = {&kernel};
    launcher_.launch({reinterpret_cast<const void*>(&detail::cooperative_kernel<Kernel>), Kernel::threads,
                      sizeof(typename Kernel::Shared), sizeof(detail::TightShared<Kernel>)},
                     useful_blocks, 1, arguments, stream());
  }

  /// For primitives/scan/reusable_board.hpp. It serves some 2^24 items.
  [[nodiscard]] std::span<std::uint64_t> standing_words() const {
    return {standing_.data(), standing_.size()};
  }

 private:
  detail::CudaLauncher launcher_;
  Buffer<std::uint64_t> standing_{*this, 1U << 15U};
};

}  // namespace starling::primitives
