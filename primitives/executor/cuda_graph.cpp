#include "primitives/executor/cuda_graph.hpp"

#include <memory>

#include "primitives/memory/cuda_memory.hpp"

namespace starling::primitives::detail {

std::function<void()> record_graph(cudaStream_t stream, const std::function<void()>& queue_work) {
  check_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal), "begin a recording");
  cudaGraph_t graph = nullptr;
  try {
    queue_work();
  } catch (...) {
    if (cudaStreamEndCapture(stream, &graph) == cudaSuccess) cudaGraphDestroy(graph);
    throw;
  }
  check_cuda(cudaStreamEndCapture(stream, &graph), "end a recording");
  const std::unique_ptr<CUgraph_st, decltype(&cudaGraphDestroy)> recording(graph, cudaGraphDestroy);

  cudaGraphExec_t executable = nullptr;
  check_cuda(cudaGraphInstantiate(&executable, graph, 0), "prepare a recording");
  return [stream, owned = std::shared_ptr<CUgraphExec_st>(executable, cudaGraphExecDestroy)] {
    check_cuda(cudaGraphLaunch(owned.get(), stream), "replay a recording");
  };
}

}  // namespace starling::primitives::detail
