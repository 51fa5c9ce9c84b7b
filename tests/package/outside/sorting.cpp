#include <starling/primitives.hpp>
#include <vector>

int main() try {
  using namespace starling::primitives;
  CpuExecutor executor;
  const std::vector<int> keys{3, 1, 2};
  std::vector<int> sorted(3);
  sort_keys(keys.data(), 3, sorted.data(), Environment(executor));
  return sorted == std::vector{1, 2, 3} ? 0 : 1;
} catch (const std::exception&) {
  return 2;
}
