#include "app/cli/job/job.hpp"

#include <cmath>

#include "app/batch/schedule.hpp"
#include "app/cli/job/run_notes.hpp"
#include "app/cli/job/stop_signal.hpp"
#include "app/cli/log.hpp"
#include "sim/numerical_failure.hpp"
#include "sim/run/gathered_view.hpp"

namespace starling::app {

Job::Job(sim::Playback& playback, sim::Scene& scene, const sim::Limit& limit, const RunOptions& options,
         Archive& archive, Clock::time_point started)
    : playback_(playback),
      ranks_(playback.simulation().processors().ranks),
      scene_(scene),
      limit_(limit),
      options_(options),
      archive_(archive),
      started_(started),
      progress_(archive.conservation().first(), limit),
      last_{playback.simulation().report(), playback.simulation().processors().device,
            playback.simulation().particles_numbered()},
      snapshot_time_(first_snapshot_time()),
      checkpointed_at_(seconds()),
      has_unsaved_work_(archive.stats().snapshots == 0) {
  scene_.settings = playback.simulation().settings();
  if (!ranks_.is_alone()) last_.efforts.resize(ranks_.size());
  progress_.skip_to(playback.simulation().report());
}

/// What the unbroken run was heading for, unless a shorter interval has put that in the past.
double Job::resumed_time(double last, const sim::OutputSettings& output) const {
  const double planned = next_snapshot_time(last, output, limit_.time);
  return is_before(last_.report.time, planned) ? planned
                                               : next_snapshot_time(last_.report.time, output, limit_.time);
}

double Job::first_snapshot_time() const {
  const RunStats& stats = archive_.stats();
  return stats.snapshots == 0 ? last_.report.time : resumed_time(stats.last_snapshot_time, scene_.output);
}

/// When the next frame is due with --frame-interval; infinity without it.
double Job::first_frame_time() const {
  if (options_.frame_interval == 0) return std::numeric_limits<double>::infinity();
  const FilmSoFar& film = archive_.stats().film;
  return resumed_time(film.frames > 0 ? film.last_time : last_.report.time,
                      {.interval = options_.frame_interval});
}

template <class Work>
void Job::with_film(const Work& work) {
  try {
    if (film_ != nullptr && !spoilt_movie_) work(*film_);
  } catch (const std::runtime_error& fault) {
    spoilt_movie_ = {Status::failed, FailureKind::movie, fault.what()};
  }
}

std::optional<Ending> Job::ending_at(const sim::StepReport& now) const {
  if (spoilt_movie_) return spoilt_movie_;
  if (foreseen_ && now.step >= foreseen_->last_good_step)
    return Ending{Status::failed, FailureKind::numerical, foreseen_->cause};
  if (!is_before(now.time, limit_.time) || now.step >= limit_.steps) return Ending{Status::finished};
  if (news_.signal != 0) return Ending{.status = Status::signal, .signal = news_.signal};
  if (news_.log_is_lost) return Ending{Status::failed, FailureKind::log, "cannot write to the log"};
  return news_.is_out_of_time ? std::optional(Ending{Status::wall_time}) : std::nullopt;
}

void Job::share_news(bool is_out_of_time) {
  const double interval = scene_.output.checkpoint_seconds;
  const News own{stop_signal(), log_is_lost(), is_out_of_time,
                 interval > 0 && seconds() - checkpointed_at_ >= interval};
  news_ = ranks_.reduce(own, [](const News& a, const News& b) {
    return News{std::max(a.signal, b.signal), a.log_is_lost || b.log_is_lost,
                a.is_out_of_time || b.is_out_of_time, a.checkpoint_is_due || b.checkpoint_is_due};
  });
}

void Job::record(const std::optional<Ending>& ending) {
  const double time = playback_.simulation().report().time;
  const bool lacks_snapshot = archive_.stats().snapshots == 0 || archive_.stats().last_snapshot_time != time;
  const auto ends_as = [&](Status status) { return ending && ending->status == status; };
  archive_.track(playback_.simulation(), ends_as(Status::finished));
  Due due;
  due.snapshot = lacks_snapshot && (ends_as(Status::finished) || !is_before(time, snapshot_time_));
  due.parting_snapshot =
      lacks_snapshot && !due.snapshot && (ends_as(Status::signal) || ends_as(Status::failed));
  due.checkpoint = (has_unsaved_work_ || due.snapshot) && (ending || news_.checkpoint_is_due);
  if (!due.snapshot && !due.parting_snapshot && !due.checkpoint) return;

  write(due);
  if (due.snapshot) snapshot_time_ = next_snapshot_time(time, scene_.output, limit_.time);
}

void Job::write(const Due& due) {
  if (due.checkpoint) with_film([&](Film& film) { archive_.count_frames(film.secure()); });
  archive_.record(playback_.simulation(), scene_, due);
  if (!due.checkpoint) return;
  checkpointed_at_ = seconds();
  has_unsaved_work_ = false;
}

/// The checkpoint is taken within the step, so that the run goes on as if it had never stopped.
void Job::record_paused(const std::optional<Ending>& ending) {
  sim::Simulation& simulation = playback_.simulation();
  if (has_unsaved_work_ && (ending || news_.checkpoint_is_due)) write({.checkpoint = true});
  if (!ending) return;
  last_.report.time = simulation.paused_at().value_or(last_.report.time);
  if (ending->status == Status::wall_time && options_.movie.empty()) return;
  simulation.end_paused_step();
  if (ending->status != Status::wall_time) write({.parting_snapshot = true});
}

void Job::warn_of_energy_drift() {
  const double tolerance = scene_.output.energy_tolerance;
  const Drift& drift = archive_.conservation().latest();
  if (has_warned_ || tolerance == 0 || std::abs(drift.energy) <= tolerance ||
      !should_keep_energy(scene_.settings) ||
      std::abs(drift.energy) * archive_.conservation().energy_scale() <
          energy_rounding(scene_.settings, archive_.stats().start_time))
    return;
  has_warned_ = true;
  progress_.clear();
  print_log(
      "warning: by t = {:.6g} the energy has drifted by {:+.2e}, beyond output.energy_tolerance = {:g}; {}\n",
      drift.time, drift.energy, tolerance,
      advice_on_energy(scene_.settings, {last_.count, last_.report.largest_smoothing_length > 0}));
}

bool Job::take_step(const sim::StepReport& report) {
  has_unsaved_work_ = true;
  last_.report = report;
  is_in_solver_ = false;
  archive_.add_step(report);
  is_in_solver_ = true;
  progress_.update(report, archive_.conservation().latest().energy);
  warn_of_energy_drift();
  return may_go_on();
}

bool Job::take_substep(double time) {
  has_unsaved_work_ = true;
  sim::StepReport so_far = last_.report;
  so_far.time = time;
  progress_.update(so_far, archive_.conservation().latest().energy);
  return may_go_on();
}

bool Job::may_go_on() {
  // Looked at only after some work, so that even the shortest job gets somewhere.
  share_news(seconds() >= options_.most_wall_seconds);
  is_in_solver_ = false;
  archive_.take_written_files();
  is_in_solver_ = true;
  return news_.signal == 0 && !news_.log_is_lost && !news_.is_out_of_time && !news_.checkpoint_is_due;
}

void Job::advance(const sim::Limit& limit) {
  const auto effort = [&] {
    return ranks_.is_alone() ? sim::detail::Effort{} : ranks_.transport()->effort();
  };
  const sim::detail::Effort before = effort();
  is_in_solver_ = true;
  playback_.advance(
      limit, [this](const sim::StepReport& report) { return take_step(report); },
      [this](double time) { return take_substep(time); });
  is_in_solver_ = false;
  in_steps_ = in_steps_ + (effort() - before);
  if (!ranks_.is_alone()) last_.efforts = ranks_.gather(in_steps_);
  last_.count = playback_.simulation().particles_numbered();
  scene_.settings = playback_.simulation().settings();
}

void Job::shoot() {
  const sim::Simulation& simulation = playback_.simulation();
  with_film([&](Film& film) {
    if (!film.has_frame_at(simulation.report().time)) film.add(simulation.view(), simulation.report().time);
  });
}

void Job::show_audience() {
  const sim::Simulation& simulation = playback_.simulation();
  std::optional<sim::detail::GatheredView> gathered;
  std::optional<sim::detail::ParticleView> view;
  if (ranks_.of_first(audience_ != nullptr && audience_->wants_particles())) {
    constexpr std::uint64_t most_shown = 1U << 21U;  // by the first rank's CPU
    view = ranks_.is_alone() ? simulation.view() : gathered.emplace(simulation, most_shown).view;
  }
  if (audience_ != nullptr) audience_->show(simulation, view);
}

Ending Job::run_to_ending() {
  double frame_time = first_frame_time();
  while (true) {
    const sim::StepReport now = playback_.simulation().report();
    const bool is_paused = playback_.simulation().paused_at().has_value();
    const bool is_frame_due = !is_before(now.time, options_.frame_interval > 0 ? frame_time : snapshot_time_);
    if (!is_paused && (is_frame_due || (film_ != nullptr && film_->is_blank()))) shoot();
    if (!is_before(now.time, frame_time))
      frame_time = next_output_time(now.time, options_.frame_interval, limit_.time);
    if (options_.port && !is_paused) show_audience();

    share_news(news_.is_out_of_time);
    const std::optional<Ending> ending = ending_at(now);
    is_paused ? record_paused(ending) : record(ending);
    if (ending) {
      progress_.clear();
      shoot();  // The checkpoint does not count a frame that is out of turn, so resuming removes it.
      with_film([](Film& film) { print_result(film.finish() + "\n"); });
      return spoilt_movie_.value_or(*ending);
    }
    if (spoilt_movie_) continue;
    std::uint64_t steps = (foreseen_ ? foreseen_->last_good_step : limit_.steps) - now.step;
    steps = std::min(steps, archive_.steps_until_tracking(now.step));
    if (audience_ != nullptr) steps = std::min(steps, audience_->steps_between_looks());
    advance(
        {.time = scene_.settings.time.sooner(snapshot_time_, frame_time), .steps = ranks_.of_first(steps)});
  }
}

std::variant<Ending, Breakdown> Job::run(Film* film, Audience* audience) {
  film_ = film;
  audience_ = audience;
  Ending ending;
  try {
    ending = run_to_ending();
    archive_.finish(last_, scene_, ending);
    return ending;
  } catch (const sim::NumericalFailure& failure) {
    // A step and the changes that follow it are saved together, so if one of those failed, so did the step.
    const std::vector<sim::Change> pending = playback_.pending();
    const bool was_a_change = !pending.empty() && pending.front().step <= last_.report.step;
    if (!foreseen_) return Breakdown{last_.report.step - (was_a_change ? 1 : 0), failure.what()};
    ending = {Status::failed, FailureKind::numerical, failure.what()};
  } catch (const std::bad_alloc&) {
    archive_.abandon_for_current_fault();
    ending = {Status::failed, FailureKind::memory, "out of memory: use fewer particles"};
  } catch (const std::runtime_error& fault) {
    archive_.abandon_for_current_fault();
    const bool lacks_memory = std::string_view(fault.what()).ends_with("out of memory");
    ending = {Status::failed,
              lacks_memory    ? FailureKind::memory
              : is_in_solver_ ? FailureKind::device
                              : FailureKind::output,
              fault.what()};
  }
  try {
    archive_.finish(last_, scene_, ending);
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): the first fault is the one to tell
  }
  throw std::runtime_error(ending.cause);
}

}  // namespace starling::app
