// Records what a function queues on a stream as a CUDA graph, which replays for the price of one launch.
#pragma once

#include <cuda_runtime_api.h>

#include <functional>

namespace starling::primitives::detail {

/// The work does not run now. It must not wait, and its arguments are frozen.
std::function<void()> record_graph(cudaStream_t stream, const std::function<void()>& queue_work);

/// Within a recording, puts the work into a conditional node. `queue_test` must queue a kernel that gives the
/// handle its value. Outside one, and before CUDA 12.4, the work is simply queued.
void record_conditional(cudaStream_t stream, const std::function<void(unsigned long long handle)>& queue_test,
                        const std::function<void()>& queue_work);

}  // namespace starling::primitives::detail
