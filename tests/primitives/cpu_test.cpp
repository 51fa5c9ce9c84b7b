#include "primitives/executor/cpu_executor.hpp"
#include "tests/primitives/algorithm_suite.hpp"

namespace starling::tests {

struct Threads {
  using Env = primitives::Environment<primitives::CpuExecutor>;
  static std::vector<Index> sizes() { return {0, 1, 2, 8191, 8192, 8193, 16384, 100003}; }
  static std::string skip_reason() { return {}; }
};

INSTANTIATE_TYPED_TEST_SUITE_P(Cpu, Algorithms, Threads);

}  // namespace starling::tests
