#include "primitives/executor/cuda_executor.cuh"
#include "tests/sim/probes.hpp"

namespace starling::tests {

Probes gpu_probes() { return probes_for<primitives::CudaExecutor>(); }

}  // namespace starling::tests
