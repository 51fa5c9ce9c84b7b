// Times whole runs at the settings that users would choose, beside the energy error that they make.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "sim/scene/scene.hpp"
#include "sim/simulation.hpp"

namespace {

using namespace starling::sim;

struct WholeRun {
  std::string scene;
  std::vector<std::string> keys;
};

const std::map<std::string, WholeRun>& whole_runs() {
  static const std::map<std::string, WholeRun> runs{
      {"nucleus", {STARLING_BENCH_DIR "/nucleus.toml", {}}},
      {"gas-galaxy-collision", {"gas-galaxy-collision", {"generate.count=1e6", "time.end=0.15"}}},
      {"evrard", {"evrard", {"generate.count=1e6", "time.end=1"}}},
      {"hernquist", {"hernquist", {"generate.count=4194304", "gravity.softening=0.001", "time.end=4"}}},
      {"cloud-collapse", {"cloud-collapse", {"generate.count=1e6"}}},
      {"sedov", {"sedov", {"generate.count=2097152"}}},
      {"agora-disc", {"agora-disc", {}}},
      {"galaxy-collision", {"galaxy-collision", {"generate.count=2e6", "time.end=0.4"}}}};
  return runs;
}

void measure(const std::string& name, const Scene& scene, Device device) {
  Simulation simulation(scene.particles, scene.settings, device);
  const double energy = simulation.report().total_energy();
  double worst_drift = 0;
  StepReport sum;
  const auto start = std::chrono::steady_clock::now();
  simulation.advance({.time = scene.end_time.value_or(1)}, [&](const StepReport& report) {
    worst_drift = std::max(worst_drift, std::abs(report.total_energy() / energy - 1));
    sum.substeps += report.substeps;
    sum.rebuilds += report.rebuilds;
    sum.updates += report.updates;
    for (const auto& [stage, timer] : detail::timers) sum.milliseconds.*timer += report.milliseconds.*timer;
    return true;
  });
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  fmt::print(
      "{:<21}{:>6} {:>8.2g} {:>6} {:>8} {:>8} {:>7.1f} {:>8.1e} {:>8.3f} ", name,
      scene.settings.time.levels == automatic_levels ? "auto" : std::to_string(scene.settings.time.levels),
      scene.settings.time.accuracy, simulation.report().step, sum.substeps, sum.rebuilds,
      static_cast<double>(sum.updates) / static_cast<double>(scene.particles.size()), worst_drift,
      seconds.count());
  for (const auto& [stage, timer] : detail::timers)
    fmt::print(" {:>4.1f}", 100 * (sum.milliseconds.*timer) / sum.milliseconds.total());
  fmt::print("\n");
  std::fflush(stdout);
}

}  // namespace

int main(int argc, char** argv) try {
  std::vector<std::string> names;
  std::vector<std::string> overrides;
  std::vector<std::uint64_t> levels;
  std::vector<double> accuracies;
  CLI::App app(
      "Times whole runs beside their largest relative energy error. Forces are counted per particle.");
  app.add_option("runs", names, "Named runs, scenes or particle files; all the named ones by default");
  app.add_option("--set", overrides, "key=value");
  app.add_option("--levels", levels, "Values of time.levels, with 0 for auto");
  app.add_option("--accuracy", accuracies, "Values of time.accuracy");
  CLI11_PARSE(app, argc, argv);
  if (names.empty()) {
    for (const auto& [name, run] : whole_runs()) names.push_back(name);
  }

  const DeviceChoice choice = choose_device(std::nullopt);
  fmt::print("{}\n{:<21}levels accuracy  steps substeps rebuilds  forces   energy  seconds  and percent in",
             choice.explanation, "run");
  for (const auto& [stage, timer] : detail::timers) fmt::print(" {}", stage);
  fmt::print("\n");
  for (const std::string& name : names) {
    WholeRun run = whole_runs().contains(name) ? whole_runs().at(name) : WholeRun{name, {}};
    run.keys.insert(run.keys.end(), overrides.begin(), overrides.end());
    Scene scene = load_scene(run.scene, run.keys);
    const TimeSettings own = scene.settings.time;
    for (const std::uint64_t level : levels.empty() ? std::vector{own.levels} : levels) {
      for (const double accuracy : accuracies.empty() ? std::vector{own.accuracy} : accuracies) {
        scene.settings.time.levels = level;
        scene.settings.time.accuracy = accuracy;
        measure(name, scene, choice.device);
      }
    }
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "whole_runs: %s\n", error.what());
  return 1;
}
