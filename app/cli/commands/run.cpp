#include <fmt/format.h>
#include <malloc.h>

#include <cmath>
#include <stdexcept>

#include "app/batch/measurement_files.hpp"
#include "app/cli/announce.hpp"
#include "app/cli/job/job.hpp"
#include "app/cli/job/run_notes.hpp"
#include "app/cli/job/stop_signal.hpp"
#include "app/cli/launch/workplace.hpp"
#include "app/cli/loading.hpp"
#include "sim/run/check_input.hpp"
#include "sim/scene/keys/assignment.hpp"
#include "sim/scene/labels.hpp"
#include "sim/scene/replay/changes.hpp"

namespace starling::app {
namespace {

/// A slip in the interval's exponent would otherwise fill the disk.
void require_bearable_output(const sim::Scene& scene, const sim::Limit& limit, const RunOptions& options) {
  constexpr double most_snapshots = 1e6;
  const double duration = std::abs(limit.time - scene.particles.time);
  for (const auto& [interval, name, what] :
       {std::tuple{scene.output.interval, "output.interval", "snapshots"},
        std::tuple{options.frame_interval, "--frame-interval", "frames"}}) {
    if (interval > 0 && std::isfinite(duration) && duration > most_snapshots * interval) {
      throw std::runtime_error(fmt::format("{} = {} would give more than a million {} by t = {}", name,
                                           interval, what, limit.time));
    }
  }
}

void require_not_past(const sim::Limit& limit, const sim::Simulation& simulation, const RunOptions& options) {
  sim::StepReport now = simulation.report();
  now.time = simulation.paused_at().value_or(now.time);
  const sim::TimeSettings& time = simulation.settings().time;
  if (simulation.paused_at() ? time.is_before(now.time, limit.time) && now.step < limit.steps
                             : !time.is_before(limit.time, now.time) && now.step <= limit.steps)
    return;
  throw std::runtime_error(
      fmt::format("{}: its run is already at t = {:.6g} after {} steps, past the end that is asked for; its "
                  "snapshots have the earlier states",
                  options.folder.string(), now.time, now.step));
}

/// All that a dry run can tell too.
void require_runnable(const sim::Scene& scene, std::uint64_t last_step, sim::Device device) {
  sim::detail::check_input(scene.settings);
  sim::detail::check_together(scene.particles, scene.settings);
  sim::detail::check_changes(scene, last_step);
  require_measurable(scene, scene.particles, device);
}

/// TOML is UTF-8, so a scene cannot name such a file.
void note_unprintable_sources(sim::Scene& scene) {
  for (const std::filesystem::path& source : scene.sources) {
    try {
      std::ignore = std::filesystem::absolute(source).u32string();
    } catch (const std::filesystem::filesystem_error&) {
      scene.notes.push_back(source.string() +
                            " has a name that is not UTF-8, so the printed scene cannot find it; rename it");
    }
  }
}

/// A run before its first step of this job.
struct Outset {
  sim::Scene scene;
  sim::Limit limit;
  RunStats stats;
  sim::Playback playback;
};

Outset start_anew(const SceneOptions& scene_options, const RunOptions& options, const Workplace& workplace,
                  const OutputFolder& folder, bool is_replay) {
  const auto& [processors, device] = workplace;
  sim::Scene scene = load_scene_for(processors, scene_options);
  const sim::Limit limit = limit_of(scene, options.end);
  require_bearable_output(scene, limit, options);
  require_runnable(scene, limit.steps, device.device);
  if (!options.movie.empty() && !is_replay) processors.ranks.on_first([&] { Film::require_place(options); });
  processors.ranks.on_first([&] {
    folder.require_free(scene.sources);
    Tracks::require_place(folder.path(), scene);
  });
  if (!is_replay) announce(scene, device);

  sim::Playback playback(scene.particles, scene.settings, scene.changes, processors.device);
  const double time = playback.simulation().report().time;
  if (!std::isfinite(time)) {  // No limit would ever be reached.
    throw std::runtime_error(scene.name + ": its masses and lengths are too extreme to give a unit of time");
  }
  scene.particles = {};  // Leaves room for the snapshots' copy.
  return {.scene = std::move(scene),
          .limit = limit,
          .stats = {.start_time = time},
          .playback = std::move(playback)};
}

Outset resume(const sim::Checkpoint& checkpoint, sim::Scene scene, const RunOptions& options,
              const Workplace& workplace) {
  const auto& [processors, device] = workplace;
  const RunStats stats = RunStats::from(checkpoint.stats);
  scene.particles.time = stats.start_time;
  const sim::Limit limit = limit_of(scene, options.end);
  if (scene.settings.time.is_backwards != (checkpoint.state.units().time() < 0))
    throw std::runtime_error(options.folder.string() +
                             ": its run goes forwards; to go back, start a new one from a snapshot");
  require_bearable_output(scene, limit, options);
  // A particle of each type that the checkpoint has stands for all.
  sim::Particles sample{.ranks = processors.ranks};
  for (const sim::ParticleType type : checkpoint.state.array<sim::ParticleType>("type")) {
    if (index_of(type) < sim::particle_types && std::ranges::count(sample.type, type) == 0)
      sample.type.push_back(type);
  }
  sample.mass.assign(sample.type.size(), 1);
  require_measurable(scene, sample, device.device);
  if (!options.movie.empty()) processors.ranks.on_first([&] { Film::require_place(options); });
  const std::uint64_t count = processors.ranks.sum(checkpoint.state.size());
  sim::MemoryNeeds({count, checkpoint.state.arrays.contains("internal_energy")}, scene.settings, processors)
      .require();

  sim::Playback playback(checkpoint.state, scene.settings, scene.changes, processors.device);
  const sim::StepReport& now = playback.simulation().report();
  require_not_past(limit, playback.simulation(), options);
  print_log("{}: {} particles, resuming at t = {:.6g} after step {}\ndevice: {}\n", scene.name, count,
            playback.simulation().paused_at().value_or(now.time), now.step, device.explanation);
  return {.scene = std::move(scene), .limit = limit, .stats = stats, .playback = std::move(playback)};
}

/// Returns the exit status, or throws the failure.
int report_ending(const Ending& ending, const sim::StepReport& last, const Archive& archive,
                  const RunOptions& options) {
  if (ending.status == Status::failed) {
    throw std::runtime_error(fmt::format(
        "{}; the state at t = {:.6g} after {} steps is saved in {}{}", ending.cause, last.time, last.step,
        options.folder.string(), ending.kind == FailureKind::numerical ? "" : ", so go on with --resume"));
  }
  constexpr std::array words{"Reached", "Interrupted at", "Out of wall time at"};
  const std::uint64_t snapshots = archive.snapshots_present();
  print_result(fmt::format(
      "{} t = {:.6g} after {} steps in {:.1f} s; energy drift {:+.2e} (largest {:.2e}); {} snapshot{} in "
      "{}{}\n",
      words[static_cast<std::size_t>(ending.status)], last.time, last.step, archive.stats().seconds,
      archive.conservation().latest().energy, archive.conservation().largest().energy, snapshots,
      snapshots == 1 ? "" : "s", options.folder.string(),
      ending.status == Status::finished ? "" : "; go on with --resume"));
  if (ending.status == Status::signal) return 128 + ending.signal;
  return ending.status == Status::wall_time ? out_of_wall_time : 0;
}

/// Returns the exit status, unless the numbers break down.
std::variant<int, Breakdown> run_job(const SceneOptions& scene_options, const RunOptions& options,
                                     const Workplace& workplace, Job::Clock::time_point started,
                                     const std::optional<Breakdown>& foreseen) {
  const sim::detail::Communicator& ranks = workplace.processors.ranks;
  sim::RunIdentity identity(scene_options.input, scene_options.overrides, ranks);
  OutputFolder folder(options.folder, options.earlier, identity, ranks);
  std::vector<std::string> notes;
  std::optional<sim::Checkpoint> checkpoint = folder.find_checkpoint(notes);
  if (checkpoint) identity.remember_inputs_of(checkpoint->identity);
  auto [scene, limit, stats, playback] =
      checkpoint ? resume(*checkpoint, identity.scene_after(*checkpoint), options, workplace)
                 : start_anew(scene_options, options, workplace, folder, foreseen.has_value());
  print_notes(notes);

  catch_stop_signals();
  std::unique_ptr<Audience> audience;
  ranks.on_first([&] {
    if (!options.port || foreseen) return;
    audience = invite_audience(
        scene, ranks.is_alone() ? workplace.device : sim::choose_device(sim::Device::cpu), *options.port);
  });
  const auto film =
      options.movie.empty() || foreseen ? nullptr : Film::of_run(scene, options, stats.film, ranks);
  ranks.on_first([&] {
    checkpoint ? folder.go_back_to(stats.snapshots, stats.checkpoints) : folder.start();
    if (!checkpoint && options.movie.empty()) Film::forget(options);
  });
  checkpoint.reset();
  Archive archive(folder, identity, scene, stats, playback.simulation().report());
  if (archive.has_lost_rows())
    print_notes({folder.diagnostics().string() + " has lost rows from before the checkpoint"});

  Job job(playback, scene, limit, options, archive, started);
  if (foreseen) job.stop_before(*foreseen);
  const std::variant<Ending, Breakdown> outcome = job.run(film.get(), audience.get());
  if (const auto* breakdown = std::get_if<Breakdown>(&outcome)) return *breakdown;
  const auto& ending = std::get<Ending>(outcome);
  print_notes(notes_on_steps(archive.stats()));
  print_notes(notes_on_strained_gas(job.last_report()));
  print_notes(notes_on_stars(scene.settings, job.last_report()));
  if (ending.status != Status::failed) print_notes(notes_for_yt(scene, archive.stats().extent));
  return report_ending(ending, job.last_report(), archive, options);
}

int run_to_end(const SceneOptions& scene_options, const RunOptions& options, const Workplace& workplace,
               Job::Clock::time_point started) {
  const std::variant<int, Breakdown> outcome =
      run_job(scene_options, options, workplace, started, std::nullopt);
  if (const int* status = std::get_if<int>(&outcome)) return *status;

  // A run repeats to the bit, so its last good state is found again from the last checkpoint. Keeping a copy
  // of every step would slow all runs.
  const auto& breakdown = std::get<Breakdown>(outcome);
  print_notes({fmt::format("step {} failed, so the run goes back to save the state before it",
                           breakdown.last_good_step + 1)});
  RunOptions again = options;
  again.earlier = EarlierRun::resume;
  return std::get<int>(run_job(scene_options, again, workplace, started, breakdown));
}

void print_run(const SceneOptions& scene_options, const RunOptions& options, const Workplace& workplace) {
  std::string needs;
  const auto check_size = [&](sim::RunSize size, const sim::Scene& so_far) {
    const sim::MemoryNeeds memory(size, so_far.settings, workplace.processors);
    memory.require();
    needs = fmt::format("# {} particles, for which the memory needed is about {}\n# device: {}\n",
                        size.particles, memory.describe(), workplace.device.explanation);
  };
  sim::Scene scene =
      sim::load_scene(scene_options.input, scene_options.overrides,
                      {.check_size = check_size, .only_samples = true, .ranks = workplace.processors.ranks});
  if (options.end.until || options.end.steps || scene.end_time || scene.end_step) {
    const sim::Limit limit = limit_of(scene, options.end);
    require_bearable_output(scene, limit, options);
    scene.end_time = std::isfinite(limit.time) ? std::optional(limit.time) : std::nullopt;
    scene.end_step = scene.end_time ? std::nullopt : std::optional(limit.steps);
  } else {
    scene.notes.emplace_back("the scene has no time.end, so a run needs --until or --steps");
  }
  require_runnable(scene, scene.end_step.value_or(UINT64_MAX), workplace.device.device);
  note_unprintable_sources(scene);
  print_notes(scene.notes);
  print_result(needs + sim::resolved_scene_text(scene));
}

}  // namespace

int run(const SceneOptions& scene_options, const RunOptions& options) {
#ifdef __GLIBC__
  // Otherwise freed arrays of up to 32 MB stay with the process, which adds a quarter to a small run's
  // memory.
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
#endif
  const Job::Clock::time_point started = Job::Clock::now();
  return at_workplace(scene_options, options, [&](const Workplace& workplace) {
    return run_to_end(scene_options, options, workplace, started);
  });
}

void dry_run(const SceneOptions& scene_options, const RunOptions& options) {
  at_workplace(scene_options, options, [&](const Workplace& workplace) {
    print_run(scene_options, options, workplace);
    return EXIT_SUCCESS;
  });
}

}  // namespace starling::app
