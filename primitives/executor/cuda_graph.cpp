#include "primitives/executor/cuda_graph.hpp"

#include <cstdlib>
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

void record_conditional([[maybe_unused]] cudaStream_t stream,
                        [[maybe_unused]] const std::function<void(unsigned long long)>& queue_test,
                        const std::function<void()>& queue_work) {
#if CUDART_VERSION >= 12040
  const char* action = "record a conditional node";
  cudaStreamCaptureStatus status{};
  cudaGraph_t graph = nullptr;
  int driver = 0;
  check_cuda(cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph), action);
  check_cuda(cudaDriverGetVersion(&driver), action);
  // compute-sanitizer's synccheck and racecheck fail within a conditional node.
  const bool is_wanted = std::getenv("STARLING_PLAIN_GRAPHS") == nullptr;
  if (status == cudaStreamCaptureStatusActive && driver >= 12040 && is_wanted) {
    cudaGraphNodeParams parameters{};
    parameters.type = cudaGraphNodeTypeConditional;
    parameters.conditional.type = cudaGraphCondTypeIf;
    parameters.conditional.size = 1;
    check_cuda(cudaGraphConditionalHandleCreate(&parameters.conditional.handle, graph), action);
    queue_test(parameters.conditional.handle);

    // A stream records into one graph at a time, so the outer recording stops for the body and then goes on.
    const cudaGraphNode_t* before = nullptr;
    std::size_t count = 0;
    cudaGraphNode_t node = nullptr;
#if CUDART_VERSION >= 13000
    check_cuda(cudaStreamGetCaptureInfo(stream, &status, nullptr, nullptr, &before, nullptr, &count), action);
    check_cuda(cudaGraphAddNode(&node, graph, before, nullptr, count, &parameters), action);
#else
    check_cuda(cudaStreamGetCaptureInfo(stream, &status, nullptr, nullptr, &before, &count), action);
    check_cuda(cudaGraphAddNode(&node, graph, before, count, &parameters), action);
#endif
    const auto turn_to = [&](cudaGraph_t next, const cudaGraphNode_t* after) {
      cudaGraph_t ended = nullptr;
      check_cuda(cudaStreamEndCapture(stream, &ended), action);
      check_cuda(cudaStreamBeginCaptureToGraph(stream, next, after, nullptr, after != nullptr ? 1 : 0,
                                               cudaStreamCaptureModeThreadLocal),
                 action);
    };
    turn_to(parameters.conditional.phGraph_out[0], nullptr);
    try {
      queue_work();
    } catch (...) {
      turn_to(graph, &node);
      throw;
    }
    turn_to(graph, &node);
    return;
  }
#endif
  queue_work();
}

}  // namespace starling::primitives::detail
