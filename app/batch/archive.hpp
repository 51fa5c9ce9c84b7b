// Puts a run on the disk. Snapshots and checkpoints are written by another thread while the solver goes on,
// one after another, so a checkpoint never counts a snapshot or a row that is not there.
#pragma once

#include <chrono>
#include <future>

#include "app/batch/conservation.hpp"
#include "app/batch/diagnostics_file.hpp"
#include "app/batch/output_folder.hpp"
#include "app/batch/run_stats.hpp"
#include "app/batch/summary.hpp"
#include "sim/simulation.hpp"

namespace starling::app {

struct Due {
  bool snapshot = false;
  bool checkpoint = false;
  /// A snapshot of an interrupted run's last state. The checkpoint does not count it, so resuming removes it.
  bool parting_snapshot = false;
};

class Archive {
 public:
  /// The folder must be as it was at the state of `now`.
  Archive(const OutputFolder& folder, const sim::RunIdentity& identity, const sim::Scene& scene,
          const RunStats& stats, const sim::StepReport& now);

  /// Throws if this row or an earlier file could not be written.
  void add_step(const sim::StepReport& report);

  /// For the checkpoints from now on.
  void count_frames(const FilmSoFar& film) { stats_.film = film; }

  /// Waits for the earlier files, and for a copy of the state. `scene` has the settings in force.
  void record(const sim::Simulation& simulation, const sim::Scene& scene, Due due);

  /// Waits for all files, and adds the plot and the summary.
  void finish(LastState last, const sim::Scene& scene, const Ending& ending);

  [[nodiscard]] bool has_lost_rows() const { return has_lost_rows_; }
  /// Those that nobody has deleted.
  [[nodiscard]] std::uint64_t snapshots_present() const;

  [[nodiscard]] const RunStats& stats() const { return stats_; }
  [[nodiscard]] const Conservation& conservation() const { return conservation_; }

 private:
  void take_earlier_row(const sim::StepReport& row);
  void wait_for_files();
  void count_seconds();

  const OutputFolder& folder_;
  const sim::RunIdentity& identity_;
  RunStats stats_;
  std::chrono::steady_clock::time_point counted_until_ = std::chrono::steady_clock::now();
  Conservation conservation_;
  std::uint64_t rows_kept_ = 0;
  bool has_lost_rows_ = false;
  DiagnosticsFile diagnostics_;
  std::future<Extent> writing_;  ///< Last, so that its destructor waits while the rest is alive.
};

}  // namespace starling::app
