#include "app/validate/problems.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "app/validate/trial.hpp"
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

/// The first check whose name begins so.
double figure(const app::Findings& findings, const std::string& name) {
  const auto found = std::ranges::find_if(
      findings.checks, [&](const app::Check& check) { return check.what.starts_with(name); });
  return found != findings.checks.end() ? found->value : NAN;
}

void expect_matrix_scheme_to_be_sharper_on(sim::Device device) {
  const app::Conditions standard{device, app::ProblemSize::small, {"gas.kernel=wendland-c2"}};
  app::Conditions matrix = standard;
  matrix.overrides.emplace_back("gas.scheme=matrix");
  const app::Findings vortex = app::validate_gresho(matrix);
  EXPECT_LT(figure(vortex, "L1"), 0.5 * figure(app::validate_gresho(standard), "L1"));
  EXPECT_LT(figure(vortex, "energy"), app::round_off);
  EXPECT_LT(figure(vortex, "momentum"), app::round_off);
  EXPECT_LE(figure(app::validate_sod(matrix), "L1"), figure(app::validate_sod(standard), "L1"));
  EXPECT_LE(figure(app::validate_sedov(matrix), "error"), figure(app::validate_sedov(standard), "error"));
}

TEST(MatrixScheme, HalvesAVortexsErrorAndIsNoWorseInShocksOnTheCpu) {
  expect_matrix_scheme_to_be_sharper_on(sim::Device::cpu);
}

TEST(MatrixScheme, HalvesAVortexsErrorAndIsNoWorseInShocksOnTheGpu) {
  SKIP_WITHOUT_GPU();
  expect_matrix_scheme_to_be_sharper_on(sim::Device::gpu);
}

TEST(BothKernels, AreReportedOnlyWhereTheProblemHasAnotherThanTheDefault) {
  const auto count_keys = [](const app::Conditions& conditions) {
    return app::Findings{1, {{"keys", static_cast<double>(conditions.overrides.size()), 1}}, {}};
  };
  const auto beside = [&](std::string_view scene, std::vector<std::string> keys) {
    return app::Problem{scene, count_keys}
        .run_with_both_kernels({.overrides = std::move(keys)})
        .checks.front()
        .with_default_kernel;
  };
  EXPECT_EQ(beside("gresho", {}), 1);
  EXPECT_EQ(beside("gresho", {"gas.kernel=wendland-c2"}), std::nullopt);
  EXPECT_EQ(beside("sedov", {}), std::nullopt);
}

}  // namespace
}  // namespace starling::tests
