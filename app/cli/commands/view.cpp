#include <fmt/format.h>
#include <omp.h>

#include <algorithm>

#include "app/cli/announce.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/job/progress.hpp"
#include "app/cli/job/stop_signal.hpp"
#include "app/cli/loading.hpp"
#include "app/viewer/session/output_name.hpp"
#include "app/viewer/viewer.hpp"
#include "render/output/picture.hpp"
#include "sim/io/storage/file_error.hpp"
#include "sim/simulation.hpp"

namespace starling::app {
namespace {

constexpr const char* showpiece = "galaxy-collision";

sim::Scene load_for_watching(SceneOptions options, const sim::DeviceChoice& device) {
  if (options.input.empty()) {
    options.input = showpiece;
  }
  if (options.input == showpiece) {
    // As many as still move visibly. It goes first, so that the user's own count wins.
    const int count = device.device == sim::Device::gpu
                          ? 1'000'000
                          : std::clamp(15'000 * omp_get_max_threads(), 15'000, 200'000);
    options.overrides.insert(options.overrides.begin(), fmt::format("generate.count={}", count));
  }
  if (const auto snapshots = sim::snapshots_named_by(options.input); !snapshots.empty()) {
    options.input = snapshots.front().string();
  }
  sim::Scene scene = load_scene_to_show(device.device, options);
  if (!scene.why_it_cannot_run.empty()) scene.notes.push_back(scene.why_it_cannot_run);
  announce(scene, device);
  return scene;
}

void leave_picture(SceneOptions options) {
  constexpr double time_of_finest_tails = 0.25;
  constexpr double most_seconds = 10;
  const std::filesystem::path folder = "starling-output";
  std::filesystem::path picture = folder / (std::string(showpiece) + ".png");
  if (std::error_code unreadable; exists(picture, unreadable)) picture = unused_output(showpiece, ".png");

  fmt::print(stderr, "There is no display, so this runs for up to {} seconds and leaves a picture.\n",
             most_seconds);
  const sim::DeviceChoice device = sim::choose_device(options.device);
  if (device.device == sim::Device::cpu) {
    // Coarse enough for a small machine to get as far as the tails, and fine enough for the eye.
    options.overrides = {"gravity.accuracy=0.01", "time.accuracy=0.2"};
  }
  const sim::Scene scene = load_for_watching(options, device);
  sim::naming_file(folder, [&] { std::filesystem::create_directories(folder); });

  sim::Simulation simulation(scene.particles, scene.settings, device.device);
  const sim::Limit limit{.time = time_of_finest_tails};
  Progress progress(simulation.report(), limit);
  simulation.advance(limit, [&](const sim::StepReport& report) {
    progress.update(report);
    return progress.seconds() < most_seconds;
  });
  progress.clear();

  render::Photographer photographer(scene.picture, scene.units, {1600, 900});
  render::write_png(photographer.take(simulation.view(), simulation.report().time), photographer.size(),
                    picture);
  fmt::print("The galaxies after {:.0f} million years: {}\n",
             1000 * simulation.report().time * scene.units.time_in_gigayears(), picture.string());
}

}  // namespace

void view(const SceneOptions& options, ViewerOptions viewer) {
  const sim::DeviceChoice device = sim::choose_device(options.device);
  sim::Scene scene = load_for_watching(options, device);
  if (viewer.port) {  // Ctrl-C is how a server is closed, and a recording must still be finished.
    catch_stop_signals();
    viewer.must_stop = [] { return stop_signal() != 0; };
  }
  run_viewer(std::move(scene), device, viewer);
}

void demonstrate(const SceneOptions& options) {
  if (display_available()) {
    view(options);
  } else {
    leave_picture(options);
  }
}

}  // namespace starling::app
