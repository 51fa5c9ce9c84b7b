// One go at a batch run: from its start or a checkpoint, until its end, a signal or the wall time.
#pragma once

#include <chrono>
#include <optional>

#include "app/batch/archive.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/film.hpp"
#include "app/cli/progress.hpp"
#include "sim/scene/playback.hpp"

namespace starling::app {

class Job {
 public:
  using Clock = std::chrono::steady_clock;

  /// `limit` counts its steps from the run's start, and the wall time counts from `started`.
  Job(sim::Playback& playback, sim::Scene& scene, const sim::Limit& limit, const RunOptions& options,
      Archive& archive, Clock::time_point started);

  /// `film` may be null.
  Ending run(Film* film);

 private:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(Clock::now() - started_).count();
  }
  [[nodiscard]] std::optional<Ending> ending_at(const sim::StepReport& now) const;
  [[nodiscard]] bool checkpoint_is_due() const;
  [[nodiscard]] double first_snapshot_time(double now) const;
  void record(std::optional<Ending> ending);
  bool take_step(const sim::StepReport& report);
  void warn_of_energy_drift();

  sim::Playback& playback_;
  sim::Scene& scene_;
  sim::Limit limit_;
  const RunOptions& options_;
  Archive& archive_;
  Clock::time_point started_;
  Progress progress_;

  double snapshot_time_;
  double checkpointed_at_;  ///< In `seconds`.
  bool has_unsaved_work_;
  bool is_out_of_time_ = false;
  bool has_warned_ = false;
};

}  // namespace starling::app
