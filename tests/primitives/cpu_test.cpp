#include "tests/primitives/harness.hpp"

namespace starling::tests {

struct Cpu {
  using Env = Environment<CpuExecutor>;
  static constexpr const char* name = "Cpu";
  static std::vector<Index> sizes() { return {0, 1, 2, 5, 33, 8191, 8192, 8193, 16385, 100003}; }
  static std::string skip_reason() { return {}; }
};
using Backends = ::testing::Types<Cpu>;

TEST(WideCounts, ReduceReachesPastTwoToThe32) {
  constexpr std::uint64_t size = (std::uint64_t{1} << 32U) + 12346;
  CpuExecutor cpu;
  std::uint64_t total = 0;
  sum(counting(std::uint64_t{0}), stored(&size, size), &total, Environment(cpu));
  EXPECT_EQ(total, size / 2 * (size - 1));
}

}  // namespace starling::tests

#include "tests/primitives/suites.hpp"
