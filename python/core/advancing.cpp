// Takes a run to its end, either way in time, and writes its folder on the way.
#include <cmath>
#include <random>

#include "app/batch/archive.hpp"
#include "app/batch/measurement_files.hpp"
#include "app/batch/schedule.hpp"
#include "python/core/run.hpp"
#include "python/core/without_gil.hpp"
#include "sim/numerical_failure.hpp"
#include "sim/scene/loading.hpp"

namespace starling::python {

void Run::turn_round() {
  without_gil([&](const auto&) {
    each([](Part& part, const Communicator& /*ranks*/) {
      sim::Settings settings = part.playback->simulation().settings();
      settings.time.is_backwards = !settings.time.is_backwards;
      part.playback->restart(part.playback->simulation().snapshot(), settings);
    });
  });
}

sim::Limit Run::limit_for(const std::optional<std::string>& until) {
  const sim::StepReport now = simulation().report();
  const sim::TimeSettings time = simulation().settings().time;
  if (!until && scene_.end_step)
    return {time.is_backwards ? -INFINITY : INFINITY,
            *scene_.end_step - std::min(*scene_.end_step, now.step)};
  if (!until && !scene_.end_time)
    throw std::invalid_argument("the scene has no time.end, so run needs `until`");
  const auto end = until ? sim::detail::Until::parse(*until) : sim::detail::Until{{*scene_.end_time}};
  if (!end || !std::isfinite(end->time.number))
    throw std::invalid_argument("until must be a time such as 2.5, \"2 Gyr\" or \"z=0\", not " +
                                until.value_or(""));
  if (end->time.unit && !scene_.has_units &&
      PyErr_WarnEx(PyExc_UserWarning, sim::detail::note_on_made_up_units(scene_).c_str(), 2) != 0)
    throw nb::python_error();
  const double wanted = end->in(scene_);
  if (time.is_before(wanted, now.time)) {
    const bool is_asked =
        until || (now.step == 0 && sim::detail::find_assignment(scene_.keys, "time.end") != nullptr);
    if (!time.is_backwards && (wanted >= 0 || !is_asked))
      throw std::invalid_argument("the simulation is already past that time");
    turn_round();
  }
  return {.time = wanted};
}

bool Run::advance(Part& part, const sim::Limit& limit, const Interrupted& is_interrupted,
                  const sim::StepListener& listener) {
  const Communicator ranks = part.playback->simulation().processors().ranks;
  bool goes_on = true;
  const auto asks = [&](auto /*news*/) {
    return goes_on = !ranks.any(must_stop_ || (ranks.is_first() && is_interrupted())) && goes_on;
  };
  part.playback->advance(
      limit, [&](const sim::StepReport& report) { return (!listener || listener(report)) && asks(0); }, asks);
  const bool was_paused = part.playback->simulation().paused_at().has_value();
  part.playback->end_paused_step();
  if (was_paused && listener) listener(part.playback->simulation().report());
  return goes_on;
}

void Run::step(std::uint64_t steps) {
  without_gil([&](const auto& is_interrupted) {
    renew_forces();
    each([&](Part& part, const Communicator& /*ranks*/) { advance(part, {.steps = steps}, is_interrupted); });
  });
}

void Run::renew_forces() {
  if (std::exchange(lacks_forces_, false))
    each([](Part& part, const Communicator& /*ranks*/) { part.playback->simulation().refresh_forces(); });
}

void Run::run(const std::optional<std::string>& until, const std::optional<std::filesystem::path>& folder,
              bool overwrites) {
  const bool was_backwards = simulation().settings().time.is_backwards;
  const sim::Limit limit = limit_for(until);
  const double start = simulation().report().time;
  try {
    run_to(limit, folder, overwrites);
  } catch (const std::invalid_argument&) {  // A refusal changes nothing.
    if (simulation().report().time == start && simulation().settings().time.is_backwards != was_backwards)
      turn_round();
    throw;
  }
}

void Run::run_to(const sim::Limit& limit, const std::optional<std::filesystem::path>& folder,
                 bool overwrites) {
  std::optional<Folder> target;
  if (folder) {
    const std::filesystem::path path = weakly_canonical(absolute(*folder)) / "";
    target = path == folder_.path && !overwrites
                 ? folder_
                 : Folder{path,
                          "a start from Python = " + std::to_string(std::random_device{}()),
                          {.start_time = simulation().report().time}};
    const double duration = std::abs(limit.time - simulation().report().time);
    if (scene_.output.interval > 0 && std::isfinite(duration) && duration > 1e6 * scene_.output.interval)
      throw std::invalid_argument("output.interval would give more than a million snapshots");
  }
  without_gil([&](const auto& is_interrupted) {
    renew_forces();
    each([&](Part& part, const Communicator& /*ranks*/) {
      if (target) return advance_in_folder(part, limit, is_interrupted, *target, overwrites);
      advance(part, limit, is_interrupted);
    });
  });
}

/// It has no checkpoints, since no command could take up what Python does to a run.
void Run::advance_in_folder(Part& part, sim::Limit limit, const Interrupted& is_interrupted,
                            const Folder& folder, bool overwrites) {
  const auto now = [&]() -> const sim::Simulation& { return part.playback->simulation(); };
  const sim::detail::Processors processors = now().processors();
  const sim::RunIdentity identity(folder.identity);
  sim::Scene scene = scene_;
  std::optional<app::OutputFolder> output;
  try {
    app::require_measurable(
        scene, scene.output.measure.empty() ? sim::Particles{.ranks = processors.ranks} : now().snapshot(),
        processors.device);
    output.emplace(folder.path, overwrites ? app::EarlierRun::overwrite : app::EarlierRun::refuse, identity,
                   processors.ranks);
    processors.ranks.on_first([&] {
      if (folder.stats.snapshots > 0) return output->require_own();
      if (!overwrites && output->holds_a_run())
        throw std::runtime_error(folder.path.string() +
                                 ": holds an earlier run; choose another folder, or add overwrite=True");
      output->require_free(scene.sources);
      app::Tracks::require_place(folder.path, scene);
      output->start();
    });
  } catch (const std::runtime_error& fault) {
    throw std::invalid_argument(fault.what());
  }

  app::Archive archive(*output, identity, scene, folder.stats, now().report());
  const std::uint64_t last_step = now().report().step + std::min(limit.steps, ~now().report().step);
  app::LastState last{now().report(), processors.device, now().particles_numbered()};
  const auto finish = [&](const app::Ending& ending) {
    archive.finish(last, scene, ending);
    if (processors.ranks.is_first()) folder_ = {folder.path, folder.identity, archive.stats()};
  };
  const sim::TimeSettings time = now().settings().time;
  double snapshot_time = folder.stats.snapshots == 0
                             ? last.report.time
                             : app::next_snapshot_time(last.report.time, scene.output, limit.time);
  for (bool goes_on = true;;) {
    const sim::StepReport report = now().report();
    last.count = now().particles_numbered();
    const bool has_ended = !time.is_before(report.time, limit.time) || report.step >= last_step;
    scene.settings = now().settings();
    archive.track(now(), has_ended);
    if (has_ended || !goes_on || !time.is_before(report.time, snapshot_time)) {
      if (archive.stats().snapshots == 0 || archive.stats().last_snapshot_time != report.time)
        archive.record(now(), scene, {.snapshot = true});
      snapshot_time = app::next_snapshot_time(report.time, scene.output, limit.time);
    }
    if (has_ended || !goes_on) return finish({has_ended ? app::Status::finished : app::Status::signal});
    try {
      goes_on = advance(
          part, {snapshot_time, std::min(last_step - report.step, archive.steps_until_tracking(report.step))},
          is_interrupted, [&](const sim::StepReport& step) {
            archive.add_step(last.report = step);
            return true;
          });
    } catch (const sim::NumericalFailure& failure) {
      finish({app::Status::failed, app::FailureKind::numerical, failure.what()});
      throw;
    }
  }
}

}  // namespace starling::python
