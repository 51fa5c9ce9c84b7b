#include "primitives/executor/cpu_executor.hpp"
#include "sim/measure/kernels_on.hpp"

namespace starling::sim::detail {

std::unique_ptr<MeasureKernels> make_measure_kernels([[maybe_unused]] Device device) {
#if STARLING_HAS_CUDA
  if (device == Device::gpu) return make_gpu_measure_kernels();
#endif
  return std::make_unique<MeasureKernelsOn<primitives::CpuExecutor>>();
}

}  // namespace starling::sim::detail
