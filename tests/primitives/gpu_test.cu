#include "tests/primitives/harness.hpp"

namespace starling::tests {

struct Gpu {
  using Env = Environment<CudaExecutor>;
  static constexpr const char* name = "Gpu";
  static std::vector<Index> sizes() {
    return {0, 1, 33, 3396, 3397, 4096, 8191, 8192, 8193, 100003, 1U << 20U, 2500003};
  }
  static std::string skip_reason() {
    const GpuSearch gpu = find_gpu();
    return gpu.usable ? "" : gpu.description;
  }
};
using Backends = ::testing::Types<Gpu>;

}  // namespace starling::tests

#include "tests/primitives/suites.hpp"
