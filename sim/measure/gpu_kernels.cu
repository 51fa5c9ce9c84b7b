#include "primitives/executor/cuda_executor.cuh"
#include "sim/measure/kernels_on.hpp"

namespace starling::sim::detail {

std::unique_ptr<MeasureKernels> make_gpu_measure_kernels(std::span<const Vector3d> positions) {
  return std::make_unique<MeasureKernelsOn<primitives::CudaExecutor>>(positions);
}

}  // namespace starling::sim::detail
