#include "sim/host/memory_limit.hpp"

#include "tests/support/scratch.hpp"

namespace starling::tests {
namespace {

TEST(HostMemory, HeedsAParentsLimitInEitherVersionOfControlGroups) {
  const Scratch trees;
  trees.write("job/memory.max", "2000\n");
  trees.write("job/step/memory.max", "max\n");
  trees.write("memory/job/memory.limit_in_bytes", "1000\n");
  trees.write("memory/job/step/memory.limit_in_bytes", "9223372036854771712\n");
  EXPECT_EQ(sim::control_group_limit(trees.write("two", "0::/job/step\n"), trees.folder()), 2000);
  EXPECT_EQ(
      sim::control_group_limit(trees.write("one", "5:cpuset:/other\n4:memory:/job/step\n"), trees.folder()),
      1000);
}

}  // namespace
}  // namespace starling::tests
