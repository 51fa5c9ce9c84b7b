#include <fmt/format.h>

#include <cmath>
#include <stdexcept>

#include "app/cli/announce.hpp"
#include "app/cli/job.hpp"
#include "app/cli/loading.hpp"
#include "app/cli/stop_signal.hpp"
#include "sim/scene/labels.hpp"

namespace starling::app {
namespace {

/// A slip in the interval's exponent would otherwise fill the disk.
void require_bearable_output(const sim::Scene& scene, const sim::Limit& limit, const RunOptions& options) {
  constexpr double most_snapshots = 1e6;
  const double duration = limit.time - scene.particles.time;
  for (const auto& [interval, name, what] :
       {std::tuple{scene.output.interval, "output.interval", "snapshots"},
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
        R"("velocity": ({:.7g}, "cm/s"), "specific_energy": ({:.7g}, "erg/g")}})",
        units.length, units.mass, units.velocity, units.of(sim::dimension::specific_energy)));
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

/// A run before its first step of this job.
struct Outset {
  sim::Scene scene;
  sim::Limit limit;
  Tally tally;
  sim::Playback playback;
};

Outset start_anew(const SceneOptions& scene_options, const RunOptions& options,
                  const sim::DeviceChoice& device, const OutputFolder& folder) {
  sim::Scene scene = load_scene_for(device.device, scene_options);
  const sim::Limit limit = limit_of(scene, options.end);
  require_bearable_output(scene, limit, options);
  if (!options.movie.empty()) require_free_for_movie(options.movie, options.earlier == EarlierRun::overwrite);
  folder.require_free(scene.sources);
  note_units_for_yt(scene);
  announce(scene, device);

  sim::Playback playback(scene.particles, scene.settings, scene.changes, device.device);
  const double time = playback.simulation().report().time;
  if (!std::isfinite(time)) {  // No limit would ever be reached.
    throw std::runtime_error(scene.name + ": its masses and lengths are too extreme to give a unit of time");
  }
  scene.particles = {};  // Leaves room for the snapshots' copy.
  return {.scene = std::move(scene),
          .limit = limit,
          .tally = {.start_time = time},
          .playback = std::move(playback)};
}

Outset resume(const sim::Checkpoint& checkpoint, sim::Scene scene, const RunOptions& options,
              const sim::DeviceChoice& device) {
  const Tally tally = Tally::from(checkpoint.tally);
  scene.particles.time = tally.start_time;
  const sim::Limit limit = limit_of(scene, options.end);
  require_bearable_output(scene, limit, options);
  sim::MemoryNeeds({checkpoint.state.size(), checkpoint.state.arrays.contains("gas_energy")}, scene.settings,
                   device.device)
      .require();

  sim::Playback playback(checkpoint.state, scene.settings, scene.changes, device.device);
  const sim::StepReport& now = playback.simulation().report();
  fmt::print(stderr, "{}: {} particles, resuming at t = {:.6g} after step {}\ndevice: {}\n", scene.name,
             checkpoint.state.size(), now.time, now.step, device.explanation);
  return {.scene = std::move(scene), .limit = limit, .tally = tally, .playback = std::move(playback)};
}

int report_ending(Ending ending, const sim::StepReport& last, const Archive& archive,
                  const RunOptions& options) {
  constexpr std::array words{"Reached", "Interrupted at", "Out of wall time at"};
  const Tally& tally = archive.tally();
  fmt::print(
      "{} t = {:.6g} after {} steps in {:.1f} s; energy drift {:+.2e} (largest {:.2e}); {} snapshot{} in "
      "{}{}\n",
      words[static_cast<std::size_t>(ending)], last.time, last.step, tally.seconds,
      archive.conservation().latest().energy, archive.conservation().largest().energy, tally.snapshots,
      tally.snapshots == 1 ? "" : "s", options.folder.string(),
      ending == Ending::finished ? "" : "; go on with --resume");
  if (ending == Ending::signal) return 128 + stop_signal();
  return ending == Ending::wall_time ? out_of_wall_time : 0;
}

}  // namespace

int run(const SceneOptions& scene_options, const RunOptions& options) {
  const Job::Clock::time_point started = Job::Clock::now();
  const sim::DeviceChoice device = sim::choose_device(scene_options.device);
  const sim::RunIdentity identity(scene_options.input, scene_options.overrides);
  OutputFolder folder(options.folder, options.earlier, identity);
  std::vector<std::string> notes;
  std::optional<sim::Checkpoint> checkpoint = folder.find_checkpoint(notes);
  auto [scene, limit, tally, playback] =
      checkpoint ? resume(*checkpoint, identity.scene_after(*checkpoint), options, device)
                 : start_anew(scene_options, options, device, folder);
  print_notes(notes);

  catch_stop_signals();
  const auto film =
      options.movie.empty() ? nullptr : std::make_unique<Film>(scene, options.movie, options.size);
  checkpoint ? folder.go_back_to(tally.snapshots) : folder.start();
  checkpoint.reset();
  Archive archive(folder, identity, tally, playback.simulation().report());
  if (archive.conservation().rows() <= playback.simulation().report().step) {
    print_notes({folder.diagnostics().string() + " has lost rows from before the checkpoint"});
  }

  const Ending ending = Job(playback, scene, limit, options, archive, started).run(film.get());
  note_strained_gas(playback.simulation().report());
  if (film) fmt::print("{}\n", film->finish());
  return report_ending(ending, playback.simulation().report(), archive, options);
}

void dry_run(const SceneOptions& scene_options, const RunOptions& options) {
  const sim::DeviceChoice device = sim::choose_device(scene_options.device);
  std::string needs;
  const auto check_size = [&](sim::RunSize size, const sim::Scene& so_far) {
    const sim::MemoryNeeds memory(size, so_far.settings, device.device);
    memory.require();
    needs = fmt::format("# {} particles, for which the memory needed is about {}\n# device: {}\n",
                        size.particles, memory.describe(), device.explanation);
  };
  sim::Scene scene = sim::load_scene(scene_options.input, scene_options.overrides,
                                     {.check_size = check_size, .only_samples = true});
  if (options.end.until || options.end.steps || scene.end_time || scene.end_step) {
    const sim::Limit limit = limit_of(scene, options.end);
    require_bearable_output(scene, limit, options);
    scene.end_time = std::isfinite(limit.time) ? std::optional(limit.time) : std::nullopt;
    scene.end_step = scene.end_time ? std::nullopt : std::optional(limit.steps);
  } else {
    scene.notes.emplace_back("the scene has no time.end, so a run needs --until or --steps");
  }
  print_notes(scene.notes);
  fmt::print("{}{}", needs, sim::resolved_scene_text(scene));
}

}  // namespace starling::app
