#include "app/batch/diagnostics_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/scene/keys/assignment.hpp"

namespace starling::app {
namespace {

constexpr const char* usual_columns = "step,time,kinetic,potential,thermal,total,px,py,pz,lx,ly,lz";
constexpr const char* subgrid_columns = ",star_formation_rate,stars_formed,radiated,supernova_energy";

sim::StepReport report_in(RowsFile::Row row) {
  sim::StepReport report;
  report.step = static_cast<std::uint64_t>(row[0]);
  report.time = row[1];
  report.kinetic = row[2];
  report.potential = row[3];
  report.thermal = row[4];
  report.momentum = {row[6], row[7], row[8]};
  report.angular_momentum = {row[9], row[10], row[11]};
  if (row.size() > 12) {
    report.star_formation_rate = row[12];
    report.stars_formed = row[13];
    report.radiated = row[14];
    report.supernova_energy = row[15];
  }
  // This has no column: it is what the total has beyond the other terms.
  report.expansion_loss = row[5] - report.total_energy();
  return report;
}

/// The same before and after any change, so that a resumed run goes on with its columns.
bool may_have_subgrid_physics(const sim::Scene& scene) {
  return scene.settings.has_subgrid_physics() ||
         std::ranges::any_of(scene.changes, [](const sim::Change& change) {
           return find_assignment(change.keys, "stars.efficiency") != nullptr;
         });
}

}  // namespace

DiagnosticsFile::DiagnosticsFile(std::filesystem::path path, const sim::Scene& scene, std::uint64_t last_step,
                                 const std::function<void(const sim::StepReport&)>& replay)
    : RowsFile(std::move(path),
               fmt::format("{}{}", usual_columns, may_have_subgrid_physics(scene) ? subgrid_columns : ""),
               last_step, [&](Row row) { replay(report_in(row)); }),
      has_subgrid_columns_(may_have_subgrid_physics(scene)) {}

void DiagnosticsFile::add(const sim::StepReport& report) {
  const sim::Vector3d& p = report.momentum;
  const sim::Vector3d& l = report.angular_momentum;
  // fmt writes the shortest text that reads back as the same double.
  std::string row =
      fmt::format("{},{},{},{},{},{},{},{},{},{},{},{}", report.step, report.time, report.kinetic,
                  report.potential, report.thermal, report.total_energy(), p.x, p.y, p.z, l.x, l.y, l.z);
  if (has_subgrid_columns_)
    row += fmt::format(",{},{},{},{}", report.star_formation_rate, report.stars_formed, report.radiated,
                       report.supernova_energy);
  append(row + "\n");
}

}  // namespace starling::app
