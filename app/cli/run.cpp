#include <fmt/core.h>

#include <cmath>
#include <stdexcept>

#include "app/cli/announce.hpp"
#include "app/cli/film.hpp"
#include "app/cli/output_folder.hpp"
#include "app/cli/progress.hpp"
#include "app/cli/schedule.hpp"
#include "app/cli/stop_signal.hpp"
#include "sim/scene/labels.hpp"
#include "sim/scene/playback.hpp"

namespace starling::app {
namespace {

/// A slip in the interval's exponent would otherwise fill the disk.
void require_bearable_output(const sim::Scene& scene, const sim::Limit& limit, const RunOptions& options) {
  constexpr double most_snapshots = 1e6;
  const double duration = limit.time - scene.particles.time;
  for (const auto& [interval, name, what] :
       {std::tuple{scene.output_interval, "output.interval", "snapshots"},
        std::tuple{options.frame_interval, "--frame-interval", "frames"}}) {
    if (interval > 0 && std::isfinite(duration) && duration > most_snapshots * interval) {
      throw std::runtime_error(fmt::format("{} = {} would give more than a million {} by t = {}", name,
                                           interval, what, limit.time));
    }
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
void advance_and_record(sim::Playback& playback, sim::Scene& scene, const sim::Limit& limit,
                        OutputFolder& folder, Progress& progress, Film* film, double frame_interval) {
  const auto record_step = [&](const sim::StepReport& report) {
    progress.update(report);
    return folder.add_diagnostics(report) && stop_signal() == 0;
  };

  folder.add_diagnostics(playback.simulation().report());
  double snapshot_time = playback.simulation().report().time;
  double frame_time = snapshot_time;
  while (true) {
    const sim::Simulation& simulation = playback.simulation();
    const sim::StepReport now = simulation.report();
    if (!std::isfinite(now.time)) {  // No limit would ever be reached.
      throw std::runtime_error(scene.name +
                               ": its masses and lengths are too extreme to give a unit of time");
    }
    const bool is_last = now.time >= limit.time || now.step >= limit.steps || stop_signal() != 0;
    if (is_last || now.time >= snapshot_time) {
      scene.settings = simulation.settings();
      folder.add_snapshot(simulation.snapshot(), sim::snapshot_labels(scene));
      snapshot_time = next_output_time(now.time, scene.output_interval, limit.time);
    }
    folder.check();
    if (is_last || now.time >= frame_time) {
      if (film != nullptr) film->add(simulation);
      frame_time =
          frame_interval > 0 ? next_output_time(now.time, frame_interval, limit.time) : snapshot_time;
    }
    if (is_last) {
      return;
    }
    playback.advance({.time = std::min(snapshot_time, frame_time), .steps = limit.steps - now.step},
                     record_step);
  }
}

}  // namespace

int run(const SceneOptions& scene_options, const RunOptions& options) {
  const sim::DeviceChoice device = sim::choose_device(scene_options.device);
  sim::Scene scene = sim::load_scene(scene_options.input, scene_options.overrides);
  const sim::Limit limit = limit_of(scene, options.end);
  require_bearable_output(scene, limit, options);
  if (!options.movie.empty()) {
    require_free_for_movie(options.movie, options.overwrite);
  }
  OutputFolder folder(options.folder, options.overwrite, scene.sources);
  note_units_for_yt(scene);
  announce(scene, device);

  sim::Playback playback(scene.particles, scene.settings, scene.changes, device.device);
  scene.particles = {};  // Leaves room for the snapshots' copy.

  catch_stop_signals();
  const auto film =
      options.movie.empty() ? nullptr : std::make_unique<Film>(scene, options.movie, options.size);
  folder.create();
  Progress progress(playback.simulation().report(), limit);
  advance_and_record(playback, scene, limit, folder, progress, film.get(), options.frame_interval);
  progress.clear();
  const sim::Simulation& simulation = playback.simulation();
  note_strained_gas(simulation.report());
  if (film) {
    fmt::print("{}\n", film->finish());
  }

  const int signal = stop_signal();
  fmt::print("{} t = {:.6g} after {} steps in {:.1f} s; {}; {} snapshot{} in {}\n",
             signal == 0 ? "Reached" : "Interrupted at", simulation.report().time, simulation.report().step,
             progress.seconds(), progress.energy_summary(), folder.snapshots(),
             folder.snapshots() == 1 ? "" : "s", options.folder.string());
  return signal == 0 ? 0 : 128 + signal;
}

}  // namespace starling::app
