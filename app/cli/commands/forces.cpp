#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "app/cli/announce.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/json.hpp"
#include "app/cli/loading.hpp"
#include "sim/host/words.hpp"
#include "sim/io/export.hpp"
#include "sim/io/storage/whole_file.hpp"
#include "sim/scene/labels.hpp"
#include "sim/simulation.hpp"

namespace starling::app {
namespace {

/// Medians of several evaluations, as the first is slowed by cold caches and clocks.
void time_forces(sim::Simulation& simulation, ForceMeasurement& measurement) {
  constexpr std::size_t repeats = 5;
  std::array<double, repeats> build{};
  std::array<double, repeats> gravity{};
  for (std::size_t i = 0; i < repeats; ++i) {
    simulation.refresh_forces();
    build[i] = simulation.report().milliseconds.build();
    gravity[i] = simulation.report().milliseconds.gravity();
  }
  std::ranges::sort(build);
  std::ranges::sort(gravity);
  measurement.build_milliseconds = build[repeats / 2];
  measurement.force_milliseconds = gravity[repeats / 2];
}

/// Only a snapshot holds forces.
void note_misleading_name(const std::filesystem::path& snapshot) {
  const std::string extension = sim::detail::lower_case(snapshot.extension().string());
  for (const sim::ExportFormat& format : sim::export_formats()) {
    if (format.name != "hdf5" && sim::detail::is_listed(extension, format.extensions))
      print_notes({fmt::format("{} will be HDF5, in spite of its name", snapshot.string())});
  }
}

}  // namespace

void forces(const SceneOptions& scene_options, const ForcesOptions& options, Output output) {
  const sim::DeviceChoice device = sim::choose_device(scene_options.device);
  const sim::Scene scene = load_scene_for(device.device, scene_options);
  const std::filesystem::path& snapshot = options.snapshot;
  if (!snapshot.empty()) {
    sim::require_not_an_input(snapshot, scene.sources);
    sim::require_place_for(snapshot, options.overwrite);
    note_misleading_name(snapshot);
  }
  announce(scene, device);

  sim::Simulation simulation(scene.particles, scene.settings, device.device);
  ForceMeasurement measurement;
  measurement.count = scene.particles.size();
  measurement.device = device.device;
  time_forces(simulation, measurement);
  measurement.error = simulation.measure_force_error();
  if (!snapshot.empty()) {
    sim::write_snapshot(snapshot, simulation.snapshot(sim::WithForces::yes), sim::snapshot_labels(scene));
  }

  if (output == Output::json) {
    fmt::print("{}\n", as_json(measurement));
    return;
  }
  fmt::print("relative force error of {} sampled particles: median {:.2e}, p99 {:.2e}\n",
             measurement.error.samples, measurement.error.median, measurement.error.p99);
  fmt::print("tree {:.3f} ms, forces {:.3f} ms\n", measurement.build_milliseconds,
             measurement.force_milliseconds);
}

}  // namespace starling::app
