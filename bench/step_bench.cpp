// Times each stage of a step, beside the force error at which it was timed.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <chrono>
#include <string>
#include <utility>
#include <vector>

#include "bench/distortions.hpp"
#include "sim/scene/scene.hpp"
#include "sim/simulation.hpp"

namespace {

using namespace starling::sim;

struct Options {
  std::vector<std::string> inputs;
  std::vector<std::string> overrides;
  std::vector<std::string> counts;
  std::vector<double> accuracies{1e-3};
  std::vector<std::string> distortions{"none"};
  unsigned steps = 5;
  unsigned steps_before = 0;
};

template <class Stage>
double median(const std::vector<StageTimes>& steps, Stage stage) {
  std::vector<double> times(steps.size());
  std::ranges::transform(steps, times.begin(), stage);
  std::ranges::sort(times);
  return times[times.size() / 2];
}

void measure(Scene scene, Device device, const Options& options) {
  const double used_at_start = bytes_in_use(device);
  const auto start = std::chrono::steady_clock::now();
  Simulation simulation(scene.particles, scene.settings, device);
  const std::chrono::duration<double, std::milli> setting_up = std::chrono::steady_clock::now() - start;
  if (options.steps_before > 0) simulation.advance({.steps = options.steps_before});
  for (const double accuracy : options.accuracies) {
    scene.settings.gravity.accuracy = accuracy;
    simulation.configure(scene.settings);
    std::vector<StageTimes> steps;
    simulation.advance({.steps = options.steps}, [&](const StepReport& report) {
      steps.push_back(report.milliseconds);
      return true;
    });
    const double bytes = (bytes_in_use(device) - used_at_start) / static_cast<double>(scene.particles.size());
    const ForceError error = simulation.measure_force_error();
    fmt::print("{:<16.16} {:>9} {:>9.2g} {:>8.0e} {:>7.1e} {:>7.1e}", scene.name, scene.particles.size(),
               std::ranges::max(scene.settings.gravity.softening), accuracy, error.median, error.p99);
    for (const auto stage : {&StageTimes::integrate, &StageTimes::sort, &StageTimes::tree,
                             &StageTimes::moments, &StageTimes::far_field, &StageTimes::near_field,
                             &StageTimes::gas_density, &StageTimes::gas_forces}) {
      fmt::print(" {:>8.3f}", median(steps, stage));
    }
    fmt::print(" {:>8.3f} {:>8.0f} {:>8.0f}\n", median(steps, &StageTimes::total), setting_up.count(), bytes);
  }
}

void measure_distortions(Scene scene, Device device, const Options& options) {
  for (const std::string& name : options.distortions) {
    Scene distorted = &name == &options.distortions.back() ? std::exchange(scene, {}) : scene;
    if (name != "none") distorted.name = name;
    const starling::bench::Distortion distort = starling::bench::distortions().at(name);
    std::vector<Vector3d>& positions = distorted.particles.position;
    for (std::size_t i = 0; i < positions.size(); ++i) positions[i] = distort(i, positions[i]);
    measure(std::move(distorted), device, options);
  }
}

void measure_all(const Options& options) {
  const DeviceChoice choice = choose_device(std::nullopt);
  fmt::print("{}; milliseconds, medians of {} steps\n", choice.explanation, options.steps);
  fmt::print("{:<16} {:>9} {:>9} {:>8} {:>7} {:>7}", "scene", "count", "softening", "accuracy", "median",
             "p99");
  for (const char* column :
       {"move", "sort", "tree", "moments", "far", "near", "density", "pressure", "step", "start", "bytes"}) {
    fmt::print(" {:>8}", column);
  }
  fmt::print("\n");
  for (const std::string& input : options.inputs) {
    if (options.counts.empty())
      measure_distortions(load_scene(input, options.overrides), choice.device, options);
    for (const std::string& count : options.counts) {
      std::vector<std::string> overrides = options.overrides;
      overrides.push_back("generate.count=" + count);
      measure_distortions(load_scene(input, overrides), choice.device, options);
    }
  }
}

}  // namespace

int main(int argc, char** argv) try {
  Options options;
  CLI::App app(
      "Times each stage of a step. The softening is the widest. Start is the upload and the first forces; "
      "bytes are per particle, on the "
      "GPU.");
  app.add_option("inputs", options.inputs, "Scenes or particle files")->required();
  app.add_option("--set", options.overrides, "key=value");
  app.add_option("--count", options.counts, "Sizes of generated scenes");
  app.add_option("--accuracy", options.accuracies, "Force errors to ask for");
  app.add_option("--distort", options.distortions, "Hard geometries")
      ->check(CLI::IsMember(starling::bench::distortions()));
  app.add_option("--steps", options.steps, "Steps to time")->check(CLI::PositiveNumber);
  app.add_option("--after", options.steps_before, "Steps to take first, so that the state has evolved");
  CLI11_PARSE(app, argc, argv);
  measure_all(options);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "step_bench: %s\n", error.what());
  return 1;
}
