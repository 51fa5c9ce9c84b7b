#include "primitives/executor/cuda_launcher.hpp"

#include <algorithm>

#include "primitives/executor/tight_shared.hpp"
#include "primitives/memory/cuda_memory.hpp"

namespace starling::primitives::detail {

namespace {

thread_local double share_left_free = 0;

}  // namespace

void leave_share_of_gpu(double share) { share_left_free = share; }

CudaLauncher::Fit CudaLauncher::fit(const KernelShape& kernel) {
  const char* action = "describe a kernel";
  cudaFuncAttributes attributes{};
  check_cuda(cudaFuncGetAttributes(&attributes, kernel.function), action);
  const std::size_t shared_bytes =
      has_tight_shared(attributes.ptxVersion) ? kernel.tight_shared_bytes : kernel.shared_bytes;
  check_cuda(cudaFuncSetAttribute(kernel.function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                  static_cast<int>(shared_bytes)),
             "give a kernel its shared memory");
  int device = 0;
  int multiprocessors = 0;
  int blocks = 0;
  check_cuda(cudaGetDevice(&device), action);
  check_cuda(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device), action);
  check_cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel.function,
                                                           static_cast<int>(kernel.threads), shared_bytes),
             action);
  int driver = 0;
  check_cuda(cudaDriverGetVersion(&driver), action);
  // Programmatic dependent launch needs code compiled for Hopper or later, and CUDA 12.3 to work in a graph.
  return {static_cast<unsigned>(std::max(1, multiprocessors * blocks)), shared_bytes,
          std::min(CUDART_VERSION, driver) >= 12030 && attributes.ptxVersion >= 90};
}

void CudaLauncher::launch(const KernelShape& kernel, std::uint64_t useful_blocks, unsigned waves,
                          void** arguments, cudaStream_t stream) {
  auto known = fits_.find(kernel.function);
  if (known == fits_.end()) known = fits_.emplace(kernel.function, fit(kernel)).first;
  // Blocks that wait their turn, or start early, would take the room that is left.
  const bool leaves_room = share_left_free > 0;
  const auto most_blocks = static_cast<std::uint64_t>(
      std::max(1.0, known->second.resident_blocks * (leaves_room ? 1 - share_left_free : waves)));

  cudaLaunchAttribute early_start{};
  early_start.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early_start.val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchConfig_t launch{};
  launch.gridDim = static_cast<unsigned>(std::clamp<std::uint64_t>(useful_blocks, 1, most_blocks));
  launch.blockDim = kernel.threads;
  launch.dynamicSmemBytes = known->second.shared_bytes;
  launch.stream = stream;
  launch.attrs = &early_start;
  launch.numAttrs = known->second.may_start_early && !leaves_room ? 1 : 0;
  check_cuda(cudaLaunchKernelExC(&launch, kernel.function, arguments), "launch a kernel");
}

}  // namespace starling::primitives::detail
