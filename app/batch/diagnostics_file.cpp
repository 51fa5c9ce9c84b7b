#include "app/batch/diagnostics_file.hpp"

#include <fmt/format.h>

namespace starling::app {
namespace {

sim::StepReport report_in(RowsFile::Row row) {
  sim::StepReport report;
  report.step = static_cast<std::uint64_t>(row[0]);
  report.time = row[1];
  report.kinetic = row[2];
  report.potential = row[3];
  report.thermal = row[4];
  report.expansion_loss = row[5] - report.total_energy();
  report.momentum = {row[6], row[7], row[8]};
  report.angular_momentum = {row[9], row[10], row[11]};
  return report;
}

}  // namespace

DiagnosticsFile::DiagnosticsFile(std::filesystem::path path, std::uint64_t last_step,
                                 const std::function<void(const sim::StepReport&)>& replay)
    : RowsFile(std::move(path), "step,time,kinetic,potential,thermal,total,px,py,pz,lx,ly,lz", last_step,
               [&](Row row) { replay(report_in(row)); }) {}

void DiagnosticsFile::add(const sim::StepReport& report) {
  const sim::Vector3d& p = report.momentum;
  const sim::Vector3d& l = report.angular_momentum;
  // fmt writes the shortest text that reads back as the same double.
  append(fmt::format("{},{},{},{},{},{},{},{},{},{},{},{}\n", report.step, report.time, report.kinetic,
                     report.potential, report.thermal, report.total_energy(), p.x, p.y, p.z, l.x, l.y, l.z));
}

}  // namespace starling::app
