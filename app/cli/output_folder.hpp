// The files of one run: numbered snapshots and diagnostics.csv. Nothing else in the folder is touched.
#pragma once

#include <filesystem>
#include <fstream>
#include <span>
#include <system_error>
#include <vector>

#include "sim/io/snapshot.hpp"
#include "sim/report.hpp"

namespace starling::app {

/// Throws if `path` is one of `inputs`, under whatever name.
void require_not_an_input(const std::filesystem::path& path, std::span<const std::filesystem::path> inputs);

class OutputFolder {
 public:
  /// Changes nothing. Throws if an earlier run is there and must stay: always, if the new one reads from it.
  OutputFolder(std::filesystem::path folder, bool overwrite, std::span<const std::filesystem::path> inputs);

  /// Makes the folder, removes the earlier run and starts the diagnostics.
  void create();

  /// Does not throw, so that it can be called in the middle of a step. On false, `check` says why.
  bool add_diagnostics(const sim::StepReport& report);

  /// Throws if a row of diagnostics could not be written.
  void check() const;

  void add_snapshot(const sim::Particles& particles, const sim::SnapshotLabels& labels);

  [[nodiscard]] int snapshots() const { return snapshots_; }

 private:
  bool add_line(const std::string& line);

  std::filesystem::path folder_;
  std::vector<std::filesystem::path> earlier_run_;
  std::ofstream diagnostics_;
  std::error_code diagnostics_error_;
  int snapshots_ = 0;
};

}  // namespace starling::app
