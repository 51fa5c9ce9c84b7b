#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>

#include "app/cli/commands.hpp"
#include "app/cli/json.hpp"
#include "sim/io/storage/whole_file.hpp"

namespace starling::app {
namespace {

void print_result(const ProblemResult& result) {
  fmt::print("{}: {} particles, {:.1f} s, {}\n", result.name, result.findings.particles, result.seconds,
             result.plot.string());
  for (const Check& check : result.findings.checks) {
    constexpr std::array bounds{"at most", "at least", "ideally"};
    fmt::print(
        "  {:<42} {:>9.3g}  {:<8} {:<7g} {}{}\n", check.what, check.value,
        bounds.at(static_cast<std::size_t>(check.bound)), check.limit,
        !check.passes()              ? "FAILED"
        : check.bound == Bound::none ? "no limit"
                                     : "ok",
        check.with_default_kernel ? fmt::format(" (cubic kernel: {:.3g})", *check.with_default_kernel) : "");
  }
  std::fflush(stdout);
}

std::filesystem::path plot_of(const Problem& problem, const std::filesystem::path& folder) {
  return folder / fmt::format("{}.svg", problem.name);
}

ProblemResult run_problem(const Problem& problem, const Conditions& conditions,
                          const std::filesystem::path& folder) {
  const auto start = std::chrono::steady_clock::now();
  ProblemResult result{.name = std::string(problem.name),
                       .findings = problem.run_with_both_kernels(conditions),
                       .plot = plot_of(problem, folder)};
  result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  sim::write_whole_stream(result.plot, [&](std::ostream& file) { file << as_svg(result.findings.graphs); });
  return result;
}

}  // namespace

int validate(const SceneOptions& scene_options, const ValidateOptions& options, Output output) {
  const sim::DeviceChoice device = sim::choose_device(scene_options.device);
  const ProblemSize usual_size = device.device == sim::Device::gpu ? ProblemSize::full : ProblemSize::small;
  const Conditions conditions{device.device, options.size.value_or(usual_size), scene_options.overrides};
  std::vector<Problem> chosen;
  std::ranges::copy_if(problems(), std::back_inserter(chosen), [&](const Problem& problem) {
    return options.names.empty() || std::ranges::count(options.names, problem.name) > 0;
  });
  std::filesystem::create_directories(options.folder);
  for (const Problem& problem : chosen) {
    // An earlier plot of its own can be had again, by the same command.
    const std::filesystem::path plot = plot_of(problem, options.folder);
    sim::require_place_for(plot, options.overwrite || is_own_plot(plot));
  }
  fmt::print(stderr, "{} problems\ndevice: {}\n", conditions.by_size<std::string>("small", "full-size"),
             device.explanation);

  std::vector<ProblemResult> results;
  std::ptrdiff_t failures = 0;
  for (const Problem& problem : chosen) {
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
