// Puts a run on the disk. Snapshots and checkpoints are written by another thread while the solver goes on,
// one after another, so a checkpoint never counts a snapshot or a row that is not there.
//
// Several ranks each write a file of a snapshot and a part of a checkpoint. Neither counts until all have
// finished, and the first has named its own file and listed the parts.
#pragma once

#include <chrono>
#include <future>

#include "app/batch/conservation.hpp"
#include "app/batch/diagnostics_file.hpp"
#include "app/batch/output_folder.hpp"
#include "app/batch/run_stats.hpp"
#include "app/batch/summary.hpp"
#include "app/batch/tracks.hpp"
#include "sim/io/snapshot.hpp"
#include "sim/io/storage/whole_file.hpp"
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

  /// Both throw if the row or the files could not be written. The second does not wait for them.
  void add_step(const sim::StepReport& report);
  void take_written_files();

  /// As those of `Tracks`. A step's rows must come before its checkpoint.
  void track(const sim::Simulation& simulation, bool is_last) { tracks_.add(simulation, is_last); }
  [[nodiscard]] std::uint64_t steps_until_tracking(std::uint64_t step) const {
    return tracks_.steps_until_due(step);
  }

  /// For the checkpoints from now on.
  void count_frames(const FilmSoFar& film) { stats_.film = film; }

  /// Waits for the earlier files, and for a copy of the state. `scene` has the settings in force.
  void record(const sim::Simulation& simulation, const sim::Scene& scene, Due due);

  /// Waits for all files, and adds the plot and the summary.
  void finish(LastState last, const sim::Scene& scene, const Ending& ending);

  /// Tells the other ranks of the exception being handled, and discards the files still being written.
  void abandon_for_current_fault();

  [[nodiscard]] bool has_lost_rows() const { return has_lost_rows_; }
  /// Counts the run's snapshots that are still in the folder.
  [[nodiscard]] std::uint64_t snapshots_present() const;

  [[nodiscard]] const RunStats& stats() const { return stats_; }
  [[nodiscard]] const Conservation& conservation() const { return conservation_; }

 private:
  struct Written {
    Extent extent;
    sim::CheckpointPart part;
  };

  /// What waits for all ranks.
  struct Pending {
    std::filesystem::path snapshot;
    std::unique_ptr<sim::UnfinishedFile> first_file;
    std::optional<sim::Checkpoint> checkpoint;
    RunStats stats;
  };

  void write_alone(sim::Checkpoint content, const sim::SnapshotLabels& labels, std::uint64_t snapshot,
                   Due due);
  void write_together(sim::Checkpoint content, const sim::SnapshotLabels& labels, std::uint64_t snapshot,
                      Due due);
  void write_checkpoint(sim::Checkpoint& content, const RunStats& stats) const;
  void publish(const std::vector<Written>& written);
  void take_earlier_row(const sim::StepReport& row);
  void wait_for_files();
  void count_seconds();

  const OutputFolder& folder_;
  sim::detail::Communicator ranks_;
  const sim::RunIdentity& identity_;
  RunStats stats_;
  std::chrono::steady_clock::time_point counted_until_ = std::chrono::steady_clock::now();
  Conservation conservation_;
  Tracks tracks_;
  std::uint64_t rows_kept_ = 0;
  bool has_lost_rows_ = false;
  std::optional<DiagnosticsFile> diagnostics_;  ///< The first rank's.
  Pending pending_;
  std::future<Written> writing_;  ///< Last, so that its destructor waits while the rest is alive.
};

}  // namespace starling::app
