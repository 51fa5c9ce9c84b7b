#include "primitives/executor/cuda_executor.cuh"
#include "primitives/executor/find_gpu.hpp"
#include "tests/primitives/algorithm_suite.hpp"

namespace starling::tests {

struct Stream {
  using Env = primitives::Environment<primitives::CudaExecutor>;
  static std::vector<Index> sizes() {
    return {0, 1, 33, 1023, 1024, 1025, 1280, 1792, 1793, 100003, 1U << 20U, 2000003};
  }
  static std::string skip_reason() {
    const primitives::GpuSearch gpu = primitives::find_gpu();
    return gpu.usable ? "" : gpu.description;
  }
};

INSTANTIATE_TYPED_TEST_SUITE_P(Gpu, Algorithms, Stream);

}  // namespace starling::tests
