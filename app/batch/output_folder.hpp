// The folder of one run: which files are the run's, who may write them, and what a new start may remove.
// Nothing else in the folder is touched. Only the first rank may change it, but for the files that each one
// writes.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/io/checkpoint/checkpoint.hpp"
#include "sim/io/storage/descriptor.hpp"
#include "sim/scene/replay/resuming.hpp"

namespace starling::app {

enum class EarlierRun : std::uint8_t { refuse, overwrite, resume };

class OutputFolder {
 public:
  /// Changes nothing. Throws if another run is at work there.
  OutputFolder(std::filesystem::path folder, EarlierRun earlier, const sim::RunIdentity& identity,
               const sim::detail::Communicator& ranks);

  [[nodiscard]] const sim::detail::Communicator& ranks() const { return ranks_; }
  [[nodiscard]] const std::filesystem::path& path() const { return folder_; }

  /// The newest that is whole, if the run is to resume. Throws if all are damaged, or it is another run's.
  std::optional<sim::Checkpoint> find_checkpoint(std::vector<std::string>& notes);

  /// Throws if an earlier run is there and must stay: always, if the new one reads from it.
  void require_free(std::span<const std::filesystem::path> inputs) const;

  [[nodiscard]] bool holds_a_run() const { return !files_of_run().empty(); }

  /// Throws unless this run was the last to start there.
  void require_own() const;

  /// Makes the folder, claims it and removes the earlier run.
  void start();

  /// Removes what was written after the checkpoint that counts this many snapshots and checkpoints.
  void go_back_to(std::uint64_t snapshots, std::uint64_t checkpoints);

  /// Removes the parts of any checkpoint but this one and the one before.
  void keep_parts_of(std::uint64_t checkpoint) const;

  [[nodiscard]] std::filesystem::path snapshot(std::uint64_t number) const;
  [[nodiscard]] std::filesystem::path member_of_snapshot(std::uint64_t number, unsigned rank) const;
  /// Not ".hdf5", so that `*.hdf5` finds the snapshots alone.
  [[nodiscard]] std::filesystem::path checkpoint() const { return folder_ / "checkpoint.ckpt"; }
  [[nodiscard]] std::filesystem::path previous_checkpoint() const {
    return folder_ / "checkpoint.previous.ckpt";
  }
  [[nodiscard]] std::filesystem::path diagnostics() const { return folder_ / "diagnostics.csv"; }
  [[nodiscard]] std::filesystem::path summary() const { return folder_ / "summary.json"; }
  [[nodiscard]] std::filesystem::path plot() const { return folder_ / "conservation.svg"; }

 private:
  [[nodiscard]] std::filesystem::path claim_file() const { return folder_ / ".starling-run"; }
  [[nodiscard]] bool belongs_to_a_run(const std::filesystem::path& file) const;
  [[nodiscard]] std::vector<std::filesystem::path> files_of_run() const;
  [[nodiscard]] bool was_cut_short_before_a_checkpoint() const;
  void require_same_run(const std::string& identity, std::uint64_t step) const;
  void claim();
  void remove_unfinished_files() const;

  std::filesystem::path folder_;
  EarlierRun earlier_;
  const sim::RunIdentity& identity_;
  sim::detail::Communicator ranks_;
  std::optional<sim::Descriptor> claim_;  ///< Locked for as long as this process lives.
  bool newest_is_damaged_ = false;
};

}  // namespace starling::app
