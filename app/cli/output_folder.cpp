#include "app/cli/output_folder.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <stdexcept>

#include "sim/io/file_error.hpp"
#include "sim/io/run_folder.hpp"

namespace starling::app {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view diagnostics_name = "diagnostics.csv";

bool belongs_to_a_run(const fs::path& file) {
  return sim::names_a_snapshot(file) || file.filename() == diagnostics_name;
}

}  // namespace

void require_not_an_input(const fs::path& path, std::span<const fs::path> inputs) {
  for (const fs::path& input : inputs) {
    if (std::error_code absent; fs::equivalent(path, input, absent)) {
      throw std::runtime_error(path.string() +
                               ": this is the input, so it cannot be replaced; choose another --out");
    }
  }
}

OutputFolder::OutputFolder(fs::path folder, bool overwrite, std::span<const fs::path> inputs)
    : folder_(std::move(folder)) {
  if (folder_.empty()) {
    throw std::runtime_error("--out needs the name of a folder");
  }
  sim::naming_file(folder_, [&] {
    if (!fs::exists(folder_)) {
      return;
    }
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
      if (belongs_to_a_run(entry.path())) {
        earlier_run_.push_back(entry.path());
      }
    }
  });
  for (const fs::path& file : earlier_run_) {
    require_not_an_input(file, inputs);
  }
  if (!earlier_run_.empty() && !overwrite) {
    throw std::runtime_error(folder_.string() +
                             ": holds an earlier run; choose another --out, or add --overwrite");
  }
}

void OutputFolder::create() {
  sim::naming_file(folder_, [&] {
    fs::create_directories(folder_);
    for (const fs::path& file : earlier_run_) {
      fs::remove(file);
    }
  });
  diagnostics_.open(folder_ / diagnostics_name);
  add_line("step,time,kinetic,potential,thermal,total,px,py,pz,lx,ly,lz\n");
  check();
}

bool OutputFolder::add_diagnostics(const sim::StepReport& report) {
  const sim::Vector3d& p = report.momentum;
  const sim::Vector3d& l = report.angular_momentum;
  // fmt writes the shortest text that reads back as the same double.
  return add_line(fmt::format("{},{},{},{},{},{},{},{},{},{},{},{}\n", report.step, report.time,
                              report.kinetic, report.potential, report.thermal, report.total_energy(), p.x,
                              p.y, p.z, l.x, l.y, l.z));
}

bool OutputFolder::add_line(const std::string& line) {
  // Flushed at once, so that the file can be watched and a killed run keeps its rows.
  if (!diagnostics_error_ && !(diagnostics_ << line << std::flush)) {
    diagnostics_error_.assign(errno != 0 ? errno : EIO, std::generic_category());
  }
  return !diagnostics_error_;
}

void OutputFolder::check() const {
  if (diagnostics_error_) {
    throw std::system_error(diagnostics_error_, (folder_ / diagnostics_name).string() + ": cannot write");
  }
}

void OutputFolder::add_snapshot(const sim::Particles& particles, const sim::SnapshotLabels& labels) {
  sim::write_snapshot(folder_ / fmt::format("{}{:04}.hdf5", sim::snapshot_prefix, snapshots_), particles,
                      labels);
  ++snapshots_;
}

}  // namespace starling::app
