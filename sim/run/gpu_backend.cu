#include "primitives/executor/cuda_executor.cuh"
#include "sim/run/backends_for.hpp"

namespace starling::sim::detail {

BackendMakers gpu_backends() { return backends_for<primitives::CudaExecutor>(); }

}  // namespace starling::sim::detail
