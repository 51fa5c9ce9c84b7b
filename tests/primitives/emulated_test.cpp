#include "tests/emulator/emulated_executor.hpp"
#include "tests/primitives/algorithm_suite.hpp"

namespace starling::tests {

struct TinyTuning {
  static constexpr unsigned radix_bits = 6;
  static constexpr unsigned sort_items = 3;
  static constexpr unsigned small_sort_items = 1;
  static constexpr Index small_sort_limit = 830;
  static constexpr unsigned threads = 64;
  static constexpr unsigned scan_bytes = 24;
  static constexpr Index most_reduce_blocks = 7;
};

struct TinyTiles {
  using Env = primitives::Environment<EmulatedExecutor, TinyTuning>;
  static std::vector<Index> sizes() { return {0, 1, 2, 31, 63, 64, 65, 128, 191, 192, 193, 384, 385, 9001}; }
  static std::string skip_reason() { return {}; }
};

struct RealTiles {
  using Env = primitives::Environment<EmulatedExecutor>;
  static std::vector<Index> sizes() { return {0, 1024, 1281, 1792, 8000}; }
  static std::string skip_reason() { return {}; }
};

using Tilings = ::testing::Types<TinyTiles, RealTiles>;
INSTANTIATE_TYPED_TEST_SUITE_P(Emulated, Algorithms, Tilings);

}  // namespace starling::tests
