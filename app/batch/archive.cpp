#include "app/batch/archive.hpp"

#include <utility>

#include "sim/io/whole_file.hpp"
#include "sim/scene/labels.hpp"

namespace starling::app {

Archive::Archive(const OutputFolder& folder, const sim::RunIdentity& identity, const Tally& tally,
                 const sim::StepReport& now)
    : folder_(folder),
      identity_(identity),
      tally_(tally),
      diagnostics_(folder.diagnostics(), now.step,
                   [&](const sim::StepReport& row) { conservation_.add(row); }) {
  if (conservation_.rows() > 0) return;
  conservation_.add(now);
  diagnostics_.add(now);
}

void Archive::add_step(const sim::StepReport& report) {
  diagnostics_.add(report);
  conservation_.add(report);
  tally_.add_step(report);
  if (writing_.valid() && writing_.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
    wait_for_files();
}

void Archive::wait_for_files() {
  if (writing_.valid()) writing_.get();
}

void Archive::count_seconds() {
  const auto now = std::chrono::steady_clock::now();
  tally_.seconds += std::chrono::duration<double>(now - std::exchange(counted_until_, now)).count();
}

void Archive::record(const sim::Simulation& simulation, const sim::Scene& scene, Due due) {
  wait_for_files();
  count_seconds();
  const std::filesystem::path path = folder_.snapshot(tally_.snapshots);
  if (due.snapshot) {
    ++tally_.snapshots;
    tally_.last_snapshot_time = simulation.report().time;
  }
  sim::Checkpoint content{.state = simulation.save(),
                          .keys = sim::lasting_keys(scene),
                          .units = scene.units,
                          .identity = identity_.text(simulation.report().step),
                          .tally = tally_.numbers()};
  if (due.parting_snapshot) ++tally_.snapshots;

  writing_ = std::async(std::launch::async, [this, due, path, checkpoint = std::move(content),
                                             labels = sim::snapshot_labels(scene)]() mutable {
    if (due.snapshot) sim::write_snapshot(path, checkpoint.state.particles(), labels);
    if (due.checkpoint) {
      diagnostics_.flush_to_disk();
      sim::write_checkpoint(folder_.checkpoint(), folder_.previous_checkpoint(), checkpoint);
    }
    if (due.parting_snapshot) sim::write_snapshot(path, checkpoint.state.particles(), labels);
    checkpoint.state = {};  // The next copy takes the same memory.
  });
}

void Archive::finish(const sim::Simulation& simulation, const sim::Scene& scene, Ending ending) {
  wait_for_files();
  count_seconds();
  sim::write_whole_stream(folder_.plot(), [&](std::ostream& file) { file << conservation_.plot(); });
  sim::write_whole_stream(folder_.summary(), [&](std::ostream& file) {
    file << summary_json(scene.name, simulation, ending, tally_, conservation_);
  });
}

}  // namespace starling::app
