// Queues work on a GPU stream. Grids are sized by capacity and loop over the count, which only the GPU knows.
//
// A cooperative kernel is a struct with `threads`, `blocks_per_multiprocessor` (which caps its registers), a
// `Shared` type, and `operator()(context, shared)`. It must work with any number of blocks.
#pragma once

#include <algorithm>
#include <cstddef>

#include "primitives/core/count.hpp"
#include "primitives/executor/cuda_context.cuh"
#include "primitives/executor/cuda_graph.hpp"
#include "primitives/executor/cuda_memory.hpp"

namespace starling::primitives {
namespace detail {

inline constexpr unsigned for_each_threads = 128;

template <class Body>
__global__ void __launch_bounds__(for_each_threads) for_each_kernel(Count count, Body body) {
  const std::size_t items = count.value();
  const std::size_t stride = std::size_t{gridDim.x} * for_each_threads;
  for (std::size_t item = blockIdx.x * for_each_threads + threadIdx.x; item < items; item += stride) {
    body(static_cast<Index>(item));
  }
}

template <class Kernel>
__global__ void __launch_bounds__(Kernel::threads, Kernel::blocks_per_multiprocessor)
    cooperative_kernel(const __grid_constant__ Kernel kernel) {
  __shared__ typename Kernel::Shared shared;
  kernel(CudaContext{}, shared);
}

}  // namespace detail

class CudaExecutor : public CudaMemory {
 public:
  static constexpr bool cooperative = true;

  template <class Body>
  void for_each(Count count, Body body) {
    if (count.capacity() == 0) return;
    constexpr unsigned most_blocks_per_multiprocessor = 64;
    const unsigned blocks = std::min(divide_up(count.capacity(), detail::for_each_threads),
                                     multiprocessors() * most_blocks_per_multiprocessor);
    detail::for_each_kernel<<<blocks, detail::for_each_threads, 0, stream()>>>(count, body);
    check_cuda(cudaGetLastError(), "launch a kernel");
  }

  [[nodiscard]] std::function<void()> record(const std::function<void()>& queue_work) const {
    return record_graph(stream(), queue_work);
  }

  /// Starts as many blocks as fill the card, but at least one and no more than `useful_blocks`.
  template <class Kernel>
  void launch(const Kernel& kernel, Index useful_blocks) {
    const unsigned blocks =
        std::clamp(useful_blocks, 1U, multiprocessors() * Kernel::blocks_per_multiprocessor);
    detail::cooperative_kernel<<<blocks, Kernel::threads, 0, stream()>>>(kernel);
    check_cuda(cudaGetLastError(), "launch a kernel");
  }
};

}  // namespace starling::primitives
