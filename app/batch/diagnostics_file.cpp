#include "app/batch/diagnostics_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <optional>
#include <sstream>

#include "sim/io/storage/file_error.hpp"

namespace starling::app {
namespace {

constexpr std::string_view diagnostics_header =
    "step,time,kinetic,potential,thermal,total,px,py,pz,lx,ly,lz\n";

std::optional<sim::StepReport> parse_row(std::string line) {
  std::ranges::replace(line, ',', ' ');
  std::istringstream cells(line);
  sim::StepReport row;
  double total = 0;
  sim::Vector3d& p = row.momentum;
  sim::Vector3d& l = row.angular_momentum;
  cells >> row.step >> row.time >> row.kinetic >> row.potential >> row.thermal >> total >> p.x >> p.y >>
      p.z >> l.x >> l.y >> l.z;
  row.expansion_loss = total - row.total_energy();
  return cells ? std::optional(row) : std::nullopt;
}

}  // namespace

DiagnosticsFile::DiagnosticsFile(std::filesystem::path path, std::uint64_t last_step,
                                 const std::function<void(const sim::StepReport&)>& replay)
    : path_(std::move(path)),
      file_(sim::naming_file(path_, [&] { return sim::Descriptor(path_, O_WRONLY | O_CREAT); })) {
  std::ifstream earlier(path_, std::ios::binary);
  std::size_t read = 0;
  // A line that the file's end cuts short is no row.
  for (std::string line; std::getline(earlier, line) && !earlier.eof();) {
    read += line.size() + 1;
    const std::optional<sim::StepReport> row = parse_row(line);
    if (!row) continue;
    if (row->step > last_step) break;
    replay(*row);
    bytes_ = read;
  }
  sim::naming_file(path_, [&] { file_.truncate(bytes_); });
  if (bytes_ == 0) append(std::string(diagnostics_header));
}

void DiagnosticsFile::add(const sim::StepReport& report) {
  const sim::Vector3d& p = report.momentum;
  const sim::Vector3d& l = report.angular_momentum;
  // fmt writes the shortest text that reads back as the same double.
  append(fmt::format("{},{},{},{},{},{},{},{},{},{},{},{}\n", report.step, report.time, report.kinetic,
                     report.potential, report.thermal, report.total_energy(), p.x, p.y, p.z, l.x, l.y, l.z));
}

void DiagnosticsFile::append(const std::string& line) {
  sim::naming_file(path_, [&] {
    try {
      file_.write_at(bytes_, line);
    } catch (const std::system_error&) {
      file_.truncate(bytes_);
      throw;
    }
  });
  bytes_ += line.size();
}

void DiagnosticsFile::flush_to_disk() const {
  sim::naming_file(path_, [&] { file_.flush_to_disk(); });
}

}  // namespace starling::app
