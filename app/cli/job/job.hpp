// One go at a batch run: from its start or a checkpoint, until its end, a signal, the wall time or a failure.
#pragma once

#include <chrono>
#include <optional>
#include <variant>

#include "app/batch/archive.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/job/film.hpp"
#include "app/cli/job/progress.hpp"
#include "app/viewer/viewer.hpp"
#include "sim/scene/replay/playback.hpp"

namespace starling::app {

/// The numbers failed in the step after `last_good_step`, and left nothing to save.
struct Breakdown {
  std::uint64_t last_good_step;
  std::string cause;
};

class Job {
 public:
  using Clock = std::chrono::steady_clock;

  /// `limit` counts its steps from the run's start, and the wall time counts from `started`.
  Job(sim::Playback& playback, sim::Scene& scene, const sim::Limit& limit, const RunOptions& options,
      Archive& archive, Clock::time_point started);

  /// Ends as that failure, at its last good step.
  void stop_before(const Breakdown& breakdown) { foreseen_ = breakdown; }

  /// Either may be null, and only the first rank has the audience. After a breakdown that was not foreseen
  /// there is no summary yet.
  std::variant<Ending, Breakdown> run(Film* film, Audience* audience);

  [[nodiscard]] const sim::StepReport& last_report() const { return last_.report; }

 private:
  /// What may differ between ranks. They act only on what any has found.
  struct News {
    int signal = 0;
    bool log_is_lost = false;
    bool is_out_of_time = false;
    bool checkpoint_is_due = false;
  };

  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(Clock::now() - started_).count();
  }
  [[nodiscard]] bool is_before(double time, double other) const {
    return scene_.settings.time.is_before(time, other);
  }
  [[nodiscard]] std::optional<Ending> ending_at(const sim::StepReport& now) const;
  void share_news(bool is_out_of_time);
  void show_audience();
  [[nodiscard]] double resumed_time(double last, const sim::OutputSettings& output) const;
  [[nodiscard]] double first_snapshot_time() const;
  [[nodiscard]] double first_frame_time() const;
  Ending run_to_ending();
  void advance(const sim::Limit& limit);
  void record(const std::optional<Ending>& ending);
  template <class Work>
  void with_film(const Work& work);
  void shoot();
  bool take_step(const sim::StepReport& report);
  bool take_substep(double time);
  [[nodiscard]] bool may_go_on();
  void write(const Due& due);
  void record_paused(const std::optional<Ending>& ending);
  void warn_of_energy_drift();

  sim::Playback& playback_;
  sim::detail::Communicator ranks_;
  sim::Scene& scene_;
  sim::Limit limit_;
  const RunOptions& options_;
  Archive& archive_;
  Clock::time_point started_;
  Progress progress_;
  LastState last_;
  Film* film_ = nullptr;
  Audience* audience_ = nullptr;
  std::optional<Breakdown> foreseen_;
  std::optional<Ending> spoilt_movie_;
  bool is_in_solver_ = false;

  double snapshot_time_;
  double checkpointed_at_;  ///< In `seconds`.
  bool has_unsaved_work_;
  News news_;
  sim::detail::Effort in_steps_;
  bool has_warned_ = false;
};

}  // namespace starling::app
