#include <fmt/core.h>

#include <cmath>
#include <stdexcept>

#include "app/cli/announce.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/output_folder.hpp"
#include "app/cli/progress.hpp"
#include "app/cli/schedule.hpp"
#include "app/cli/stop_signal.hpp"
#include "sim/scene/labels.hpp"
#include "sim/simulation.hpp"

namespace starling::app {
namespace {

sim::Limit limit_of(const sim::Scene& scene, const RunOptions& options) {
  if (options.steps) {
    return {.steps = *options.steps};
  }
  const double start = scene.particles.time;
  if (options.until) {
    if (!std::isfinite(*options.until) || *options.until < start) {
      throw std::runtime_error(fmt::format("--until must be a finite time from {}, where {} starts, not {}",
                                           start, scene.name, *options.until));
    }
    return {.time = *options.until};
  }
  if (!scene.end_time) {
    throw std::runtime_error(scene.name + " has no time.end: say when to stop with --until T or --steps N");
  }
  if (*scene.end_time <= start) {
    throw std::runtime_error(
        fmt::format("{} starts at t = {}, which is not before its time.end of {}: use --until T", scene.name,
                    start, *scene.end_time));
  }
  return {.time = *scene.end_time};
}

/// A slip in the interval's exponent would otherwise fill the disk.
void require_bearable_output(const sim::Scene& scene, const sim::Limit& limit) {
  constexpr double most_snapshots = 1e6;
  const double duration = limit.time - scene.particles.time;
  if (scene.output_interval > 0 && std::isfinite(duration) &&
      duration > most_snapshots * scene.output_interval) {
    throw std::runtime_error(
        fmt::format("output.interval = {} would give more than a million snapshots by t = {}",
                    scene.output_interval, limit.time));
  }
}

void note_units_for_yt(sim::Scene& scene) {
  if (const sim::Units& units = scene.units; !units.is_galactic()) {
    scene.notes.push_back(fmt::format(
        R"(to open the snapshots in yt, pass unit_base={{"length": ({:.7g}, "cm"), "mass": ({:.7g}, "g"), )"
        R"("velocity": ({:.7g}, "cm/s")}})",
        units.length, units.mass, units.velocity));
  }
}

void note_strained_gas(const sim::StepReport& report) {
  if (report.lacking_neighbours > 0) {
    print_notes({fmt::format("{} gas particles have too few neighbours, even at a smoothing length of {:.4g}",
                             report.lacking_neighbours, report.largest_smoothing_length)});
  }
  if (report.floor_energy > 0) {
    print_notes(
        {fmt::format("an energy of {:.3g} was added to keep internal energies from falling below zero",
                     report.floor_energy)});
  }
}

/// Every stretch between snapshots has at least one step, so no state is written twice.
void advance_and_record(sim::Simulation& simulation, const sim::Scene& scene, const sim::Limit& limit,
                        OutputFolder& folder, Progress& progress) {
  const sim::SnapshotLabels labels = sim::snapshot_labels(scene);
  const auto record_step = [&](const sim::StepReport& report) {
    progress.update(report);
    return folder.add_diagnostics(report) && stop_signal() == 0;
  };

  folder.add_diagnostics(simulation.report());
  while (true) {
    if (!std::isfinite(simulation.report().time)) {  // No limit would ever be reached.
      throw std::runtime_error(scene.name +
                               ": its masses and lengths are too extreme to give a unit of time");
    }
    folder.add_snapshot(simulation.snapshot(), labels);
    folder.check();
    const sim::StepReport now = simulation.report();
    if (now.time >= limit.time || now.step >= limit.steps || stop_signal() != 0) {
      return;
    }
    simulation.advance({.time = next_output_time(now.time, scene.output_interval, limit.time),
                        .steps = limit.steps - now.step},
                       record_step);
  }
}

}  // namespace

int run(const SceneOptions& scene_options, const RunOptions& options) {
  const sim::DeviceChoice device = sim::choose_device(scene_options.device);
  sim::Scene scene = sim::load_scene(scene_options.input, scene_options.overrides);
  const sim::Limit limit = limit_of(scene, options);
  require_bearable_output(scene, limit);
  OutputFolder folder(options.folder, options.overwrite, scene.sources);
  note_units_for_yt(scene);
  announce(scene, device);

  sim::Simulation simulation(scene.particles, scene.settings, device.device);
  scene.particles = {};  // Leaves room for the snapshots' copy.

  catch_stop_signals();
  folder.create();
  Progress progress(simulation.report(), limit);
  advance_and_record(simulation, scene, limit, folder, progress);
  progress.clear();
  note_strained_gas(simulation.report());

  const int signal = stop_signal();
  fmt::print("{} t = {:.6g} after {} steps in {:.1f} s; {}; {} snapshot{} in {}\n",
             signal == 0 ? "Reached" : "Interrupted at", simulation.report().time, simulation.report().step,
             progress.seconds(), progress.energy_summary(), folder.snapshots(),
             folder.snapshots() == 1 ? "" : "s", options.folder.string());
  return signal == 0 ? 0 : 128 + signal;
}

}  // namespace starling::app
