// diagnostics.csv: a row for each step, written at once so that it can be watched, and never in part.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "sim/io/storage/descriptor.hpp"
#include "sim/report.hpp"

namespace starling::app {

class DiagnosticsFile {
 public:
  /// Keeps the rows that are there up to `last_step`, and hands each to `replay`. Later ones go.
  DiagnosticsFile(std::filesystem::path path, std::uint64_t last_step,
                  const std::function<void(const sim::StepReport&)>& replay);

  void add(const sim::StepReport& report);

  /// Any thread may call it.
  void flush_to_disk() const;

 private:
  void append(const std::string& line);

  std::filesystem::path path_;
  sim::Descriptor file_;
  std::size_t bytes_ = 0;
};

}  // namespace starling::app
