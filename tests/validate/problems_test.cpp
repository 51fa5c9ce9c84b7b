#include "app/validate/problems.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "tests/support/gpu.hpp"

namespace starling::tests {
namespace {

class SmallProblem : public testing::TestWithParam<std::size_t> {
 protected:
  static void expect_to_pass_on(sim::Device device) {
    const app::Findings findings = app::problems()[GetParam()].run({device, app::ProblemSize::small, {}});
    EXPECT_FALSE(findings.checks.empty());
    for (const app::Check& check : findings.checks) {
      EXPECT_TRUE(check.passes()) << check.what << " is " << check.value << ", and its limit " << check.limit;
    }
    EXPECT_EQ(app::as_svg(findings.graphs).find("nan"), std::string::npos);
  }
};

std::string name_of_problem(const testing::TestParamInfo<std::size_t>& problem) {
  std::string name(app::problems()[problem.param].name);
  std::ranges::replace(name, '-', '_');
  return name;
}

INSTANTIATE_TEST_SUITE_P(, SmallProblem, testing::Range(std::size_t{0}, app::problems().size()),
                         name_of_problem);

TEST_P(SmallProblem, PassesOnTheCpu) { expect_to_pass_on(sim::Device::cpu); }

TEST_P(SmallProblem, PassesOnTheGpu) {
  SKIP_WITHOUT_GPU();
  expect_to_pass_on(sim::Device::gpu);
}

}  // namespace
}  // namespace starling::tests
