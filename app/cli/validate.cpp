#include <fmt/format.h>
#include <fmt/os.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>

#include "app/cli/commands.hpp"
#include "app/cli/json.hpp"

namespace starling::app {
namespace {

void print_result(const ProblemResult& result) {
  fmt::print("{}: {} particles, {:.1f} s, {}\n", result.name, result.findings.particles, result.seconds,
             result.plot.string());
  for (const Check& check : result.findings.checks) {
    fmt::print("  {:<42} {:>9.3g}  {:<8} {:<7g} {}\n", check.what, check.value,
               check.bound == Bound::at_most ? "at most" : "at least", check.limit,
               check.passes() ? "ok" : "FAILED");
  }
  std::fflush(stdout);
}

ProblemResult run_problem(const Problem& problem, const Conditions& conditions,
                          const std::filesystem::path& folder) {
  const auto start = std::chrono::steady_clock::now();
  ProblemResult result{.name = std::string(problem.name),
                       .findings = problem.run(conditions),
                       .plot = folder / fmt::format("{}.svg", problem.name)};
  result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  auto file = fmt::output_file(result.plot.string());
  file.print("{}", as_svg(result.findings.graphs));
  file.close();
  return result;
}

}  // namespace

int validate(const SceneOptions& scene_options, const ValidateOptions& options, Output output) {
  const sim::DeviceChoice device = sim::choose_device(scene_options.device);
  const ProblemSize usual_size = device.device == sim::Device::gpu ? ProblemSize::full : ProblemSize::small;
  const Conditions conditions{device.device, options.size.value_or(usual_size), scene_options.overrides};
  std::filesystem::create_directories(options.folder);
  fmt::print(stderr, "{} problems\ndevice: {}\n", conditions.by_size<std::string>("small", "full-size"),
             device.explanation);

  std::vector<ProblemResult> results;
  std::ptrdiff_t failures = 0;
  for (const Problem& problem : problems()) {
    if (!options.names.empty() && std::ranges::count(options.names, problem.name) == 0) {
      continue;
    }
    results.push_back(run_problem(problem, conditions, options.folder));
    failures += std::ranges::count(results.back().findings.checks, false, &Check::passes);
    if (output == Output::text) {
      print_result(results.back());
    }
  }
  if (output == Output::json) {
    fmt::print("{}\n", as_json(conditions, results));
  } else {
    fmt::print("{} check{} failed\n", failures, failures == 1 ? "" : "s");
  }
  return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace starling::app
