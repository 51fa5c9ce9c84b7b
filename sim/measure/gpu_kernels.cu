#include "primitives/executor/cuda_executor.cuh"
#include "sim/measure/kernels_on.hpp"
#include "sim/measure/parts/part_kernels_on.hpp"

namespace starling::sim::detail {

std::unique_ptr<MeasureKernels> make_gpu_measure_kernels(std::span<const Vector3d> positions) {
  return std::make_unique<MeasureKernelsOn<primitives::CudaExecutor>>(positions);
}

std::unique_ptr<PartKernels> make_gpu_part_kernels() {
  return std::make_unique<PartKernelsOn<primitives::CudaExecutor>>();
}

}  // namespace starling::sim::detail
