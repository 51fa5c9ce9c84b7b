#include "app/batch/archive.hpp"

#include <utility>

#include "sim/io/whole_file.hpp"
#include "sim/scene/labels.hpp"

namespace starling::app {

Archive::Archive(const OutputFolder& folder, const sim::RunIdentity& identity, const sim::Scene& scene,
                 const Tally& tally, const sim::StepReport& now)
    : folder_(folder),
      identity_(identity),
      tally_(tally),
      conservation_(scene),
      diagnostics_(folder.diagnostics(), now.step,
                   [this](const sim::StepReport& row) { take_earlier_row(row); }) {
  if (rows_kept_ == 0) {
    take_earlier_row(now);
    diagnostics_.add(now);
  }
  has_lost_rows_ = rows_kept_ <= now.step;
  tally_.first = conservation_.first();
  tally_.has_units = scene.has_units;
}

void Archive::take_earlier_row(const sim::StepReport& row) {
  if (rows_kept_++ == 0 && row.step > 0 && tally_.first) conservation_.add(*tally_.first);
  conservation_.add(row);
}

std::uint64_t Archive::snapshots_present() const {
  std::uint64_t present = 0;
  std::error_code unreadable;
  for (std::uint64_t i = 0; i < tally_.snapshots; ++i)
    present += exists(folder_.snapshot(i), unreadable) ? 1 : 0;
  return present;
}

void Archive::add_step(const sim::StepReport& report) {
  diagnostics_.add(report);
  conservation_.add(report);
  tally_.add_step(report);
  if (writing_.valid() && writing_.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
    wait_for_files();
}

void Archive::wait_for_files() {
  if (writing_.valid()) tally_.extent = writing_.get();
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
                          .tally = {}};
  writing_ = std::async(
      std::launch::async, [this, due, path, checkpoint = std::move(content), tally = tally_,
                           labels = sim::snapshot_labels(scene, simulation.report().step)]() mutable {
        const auto write_snapshot = [&] {
          const sim::Particles particles = checkpoint.state.particles();
          sim::write_snapshot(path, particles, labels);
          tally.extent.include(particles);
        };
        if (due.snapshot) write_snapshot();
        if (due.checkpoint) {
          diagnostics_.flush_to_disk();
          checkpoint.tally = tally.numbers();
          sim::write_checkpoint(folder_.checkpoint(), folder_.previous_checkpoint(), checkpoint);
        }
        if (due.parting_snapshot) write_snapshot();
        checkpoint.state = {};  // The next copy takes the same memory.
        return tally.extent;
      });
  if (due.parting_snapshot) ++tally_.snapshots;
}

void Archive::finish(LastState last, const sim::Scene& scene, const Ending& ending) {
  wait_for_files();
  count_seconds();
  last.snapshots = snapshots_present();
  sim::write_whole_stream(folder_.plot(), [&](std::ostream& file) { file << conservation_.plot(); });
  sim::write_whole_stream(folder_.summary(), [&](std::ostream& file) {
    file << summary_json(scene, last, ending, tally_, conservation_);
  });
}

}  // namespace starling::app
