#include "app/cli/job.hpp"

#include <cmath>

#include "app/cli/schedule.hpp"
#include "app/cli/stop_signal.hpp"

namespace starling::app {
namespace {

bool should_keep_energy(const sim::Scene& scene) {
  const sim::GasSettings& gas = scene.settings.gas;
  return gas.eos == sim::EquationOfState::ideal && gas.cooling_beta == 0 &&
         scene.settings.sinks.radius == 0 && scene.changes.empty();
}

}  // namespace

Job::Job(sim::Playback& playback, sim::Scene& scene, const sim::Limit& limit, const RunOptions& options,
         Archive& archive, Clock::time_point started)
    : playback_(playback),
      scene_(scene),
      limit_(limit),
      options_(options),
      archive_(archive),
      started_(started),
      progress_(archive.conservation().first(), limit),
      snapshot_time_(first_snapshot_time(playback.simulation().report().time)),
      checkpointed_at_(seconds()),
      has_unsaved_work_(archive.tally().snapshots == 0) {
  progress_.skip_to(playback.simulation().report());
}

double Job::first_snapshot_time(double now) const {
  const Tally& tally = archive_.tally();
  if (tally.snapshots == 0) return now;
  // What the unbroken run was heading for, unless a shorter interval has put that in the past.
  const double planned = next_output_time(tally.last_snapshot_time, scene_.output.interval, limit_.time);
  return planned > now ? planned : next_output_time(now, scene_.output.interval, limit_.time);
}

std::optional<Ending> Job::ending_at(const sim::StepReport& now) const {
  if (now.time >= limit_.time || now.step >= limit_.steps) return Ending::finished;
  if (stop_signal() != 0) return Ending::signal;
  return is_out_of_time_ ? std::optional(Ending::wall_time) : std::nullopt;
}

bool Job::checkpoint_is_due() const {
  return scene_.output.checkpoint_seconds > 0 &&
         seconds() - checkpointed_at_ >= scene_.output.checkpoint_seconds;
}

void Job::record(std::optional<Ending> ending) {
  const sim::Simulation& simulation = playback_.simulation();
  const double time = simulation.report().time;
  const bool lacks_snapshot = archive_.tally().snapshots == 0 || archive_.tally().last_snapshot_time != time;
  Due due;
  due.snapshot = lacks_snapshot && (ending == Ending::finished || time >= snapshot_time_);
  due.parting_snapshot = lacks_snapshot && !due.snapshot && ending == Ending::signal;
  due.checkpoint = (has_unsaved_work_ || due.snapshot) && (ending || checkpoint_is_due());
  if (!due.snapshot && !due.parting_snapshot && !due.checkpoint) return;

  scene_.settings = simulation.settings();
  archive_.record(simulation, scene_, due);
  if (due.snapshot) snapshot_time_ = next_output_time(time, scene_.output.interval, limit_.time);
  if (due.checkpoint) {
    checkpointed_at_ = seconds();
    has_unsaved_work_ = false;
  }
}

void Job::warn_of_energy_drift() {
  const double tolerance = scene_.output.energy_tolerance;
  const Drift& drift = archive_.conservation().latest();
  if (has_warned_ || tolerance == 0 || std::abs(drift.energy) <= tolerance || !should_keep_energy(scene_))
    return;
  has_warned_ = true;
  progress_.clear();
  fmt::print(stderr,
             "warning: by t = {:.6g} the energy has drifted by {:+.2e}, beyond output.energy_tolerance = "
             "{:g}; a smaller time.accuracy or a larger gravity.softening should help\n",
             drift.time, drift.energy, tolerance);
}

bool Job::take_step(const sim::StepReport& report) {
  has_unsaved_work_ = true;
  archive_.add_step(report);
  progress_.update(report);
  warn_of_energy_drift();
  // Looked at only after a step, so that even the shortest job gets somewhere.
  is_out_of_time_ = seconds() >= options_.most_wall_seconds;
  return stop_signal() == 0 && !is_out_of_time_ && !checkpoint_is_due();
}

Ending Job::run(Film* film) {
  double frame_time = playback_.simulation().report().time;
  while (true) {
    const sim::StepReport now = playback_.simulation().report();
    const std::optional<Ending> ending = ending_at(now);
    record(ending);
    if (ending || now.time >= frame_time || options_.movie.empty()) {
      if (film != nullptr) film->add(playback_.simulation());
      frame_time = options_.frame_interval > 0
                       ? next_output_time(now.time, options_.frame_interval, limit_.time)
                       : snapshot_time_;
    }
    if (ending) {
      progress_.clear();
      archive_.finish(playback_.simulation(), scene_, *ending);
      return *ending;
    }
    playback_.advance({.time = std::min(snapshot_time_, frame_time), .steps = limit_.steps - now.step},
                      [this](const sim::StepReport& report) { return take_step(report); });
  }
}

}  // namespace starling::app
