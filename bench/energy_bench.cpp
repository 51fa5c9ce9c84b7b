// Times whole runs beside the energy error that they make, to compare ways of stepping at equal error.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <chrono>
#include <cmath>
#include <string>
#include <vector>

#include "sim/scene/scene.hpp"
#include "sim/simulation.hpp"

namespace {

using namespace starling::sim;

struct Options {
  std::string input;
  std::vector<std::string> overrides;
  std::vector<std::uint64_t> levels{1};
  std::vector<double> accuracies{TimeSettings{}.accuracy};
  double until = 1;
};

void measure(const Scene& scene, Device device, double until) {
  Simulation simulation(scene.particles, scene.settings, device);
  const double energy = simulation.report().total_energy();
  double worst_drift = 0;
  StepReport sum;
  const auto start = std::chrono::steady_clock::now();
  simulation.advance({.time = until}, [&](const StepReport& report) {
    worst_drift = std::max(worst_drift, std::abs(report.total_energy() / energy - 1));
    sum.substeps += report.substeps;
    sum.rebuilds += report.rebuilds;
    sum.updates += report.updates;
    return true;
  });
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  fmt::print("{:>6} {:>8.2g} {:>8} {:>8} {:>8} {:>8.1f} {:>8.1e} {:>8.1e} {:>8.3f}\n",
             scene.settings.time.levels, scene.settings.time.accuracy, simulation.report().step, sum.substeps,
             sum.rebuilds, static_cast<double>(sum.updates) / static_cast<double>(scene.particles.size()),
             worst_drift, simulation.report().total_energy() / energy - 1, seconds.count());
}

void measure_all(const Options& options) {
  const DeviceChoice choice = choose_device(std::nullopt);
  Scene scene = load_scene(options.input, options.overrides);
  fmt::print("{}; {} with {} particles, to t = {}\n", choice.explanation, scene.name, scene.particles.size(),
             options.until);
  fmt::print("levels accuracy    steps substeps rebuilds   forces    worst    final  seconds\n");
  for (const std::uint64_t levels : options.levels) {
    for (const double accuracy : options.accuracies) {
      scene.settings.time.levels = levels;
      scene.settings.time.accuracy = accuracy;
      measure(scene, choice.device, options.until);
    }
  }
}

}  // namespace

int main(int argc, char** argv) try {
  Options options;
  CLI::App app("Times runs beside their relative energy error. Forces are counted per particle.");
  app.add_option("input", options.input, "A scene or particle file")->required();
  app.add_option("--set", options.overrides, "key=value");
  app.add_option("--levels", options.levels, "Values of time.levels");
  app.add_option("--accuracy", options.accuracies, "Values of time.accuracy");
  app.add_option("--until", options.until, "The time to run to");
  CLI11_PARSE(app, argc, argv);
  measure_all(options);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "energy_bench: %s\n", error.what());
  return 1;
}
