// The GPU's kernels under emulation, in the shapes that the GPU runs.
#include "tests/emulator/emulated_executor.hpp"
#include "tests/primitives/harness.hpp"

namespace starling::tests {

struct RealTiles {
  using Env = Environment<EmulatedExecutor>;
  static constexpr const char* name = "RealTiles";
  static std::vector<Index> sizes() { return {0, 3396, 4096, 8193, 17000}; }
  static std::string skip_reason() { return {}; }
};
using Backends = ::testing::Types<RealTiles>;

}  // namespace starling::tests

#include "tests/primitives/reduce_suite.hpp"
#include "tests/primitives/scan_suite.hpp"
#include "tests/primitives/sort_suite.hpp"
