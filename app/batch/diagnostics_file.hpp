// diagnostics.csv: a row for each step.
#pragma once

#include "app/batch/rows_file.hpp"
#include "sim/report.hpp"
#include "sim/scene/scene.hpp"

namespace starling::app {

class DiagnosticsFile : public RowsFile {
 public:
  DiagnosticsFile(std::filesystem::path path, const sim::Scene& scene, std::uint64_t last_step,
                  const std::function<void(const sim::StepReport&)>& replay);

  void add(const sim::StepReport& report);

 private:
  bool has_subgrid_columns_;
};

}  // namespace starling::app
