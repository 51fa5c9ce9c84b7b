#include "app/batch/archive.hpp"

#include <utility>

#include "app/batch/measurement_files.hpp"
#include "sim/io/storage/whole_file.hpp"
#include "sim/particles/particle_view.hpp"
#include "sim/particles/unpack.hpp"
#include "sim/scene/keys/assignment.hpp"
#include "sim/scene/labels.hpp"

namespace starling::app {
namespace {

/// Not on the thread that writes: a device that is recording a step must be left alone.
void measure_beside(const std::filesystem::path& snapshot, const sim::Simulation& simulation,
                    const sim::Scene& scene) {
  const std::vector kinds =
      sim::detail::measurements_named(sim::detail::split_at_commas(scene.output.measure));
  if (kinds.empty()) return;
  const sim::Particles particles = simulation.snapshot();
  for (const sim::detail::Measurement kind : kinds) {
    const sim::detail::Table table = measure(
        kind, {particles, scene.settings, scene.cosmology.has_value(), simulation.processors().device});
    write_csv(table_beside(snapshot, kind), table);
    write_plot(plot_beside(table_beside(snapshot, kind)), kind, table);
  }
}

}  // namespace

Archive::Archive(const OutputFolder& folder, const sim::RunIdentity& identity, const sim::Scene& scene,
                 const RunStats& stats, const sim::StepReport& now)
    : folder_(folder),
      identity_(identity),
      stats_(stats),
      conservation_(scene),
      diagnostics_(folder.diagnostics(), now.step,
                   [this](const sim::StepReport& row) { take_earlier_row(row); }) {
  if (rows_kept_ == 0) {
    take_earlier_row(now);
    diagnostics_.add(now);
  }
  has_lost_rows_ = rows_kept_ <= now.step;
  stats_.first = conservation_.first();
  stats_.has_units = scene.has_units;
}

void Archive::take_earlier_row(const sim::StepReport& row) {
  if (rows_kept_++ == 0 && row.step > 0 && stats_.first) conservation_.add(*stats_.first);
  conservation_.add(row);
}

std::uint64_t Archive::snapshots_present() const {
  std::uint64_t present = 0;
  std::error_code unreadable;
  for (std::uint64_t i = 0; i < stats_.snapshots; ++i)
    present += exists(folder_.snapshot(i), unreadable) ? 1 : 0;
  return present;
}

void Archive::add_step(const sim::StepReport& report) {
  diagnostics_.add(report);
  conservation_.add(report);
  stats_.add_step(report);
  if (writing_.valid() && writing_.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
    wait_for_files();
}

void Archive::wait_for_files() {
  if (writing_.valid()) stats_.extent = writing_.get();
}

void Archive::count_seconds() {
  const auto now = std::chrono::steady_clock::now();
  stats_.seconds += std::chrono::duration<double>(now - std::exchange(counted_until_, now)).count();
}

void Archive::record(const sim::Simulation& simulation, const sim::Scene& scene, Due due) {
  wait_for_files();
  count_seconds();
  const std::filesystem::path path = folder_.snapshot(stats_.snapshots);
  if (due.snapshot) {
    ++stats_.snapshots;
    stats_.last_snapshot_time = simulation.report().time;
  }
  if (due.snapshot) measure_beside(path, simulation, scene);
  sim::Checkpoint content{.state = simulation.save(),
                          .keys = sim::lasting_keys(scene),
                          .units = scene.units,
                          .identity = identity_.text(simulation.report().step),
                          .stats = {}};
  writing_ = std::async(
      std::launch::async, [this, due, path, checkpoint = std::move(content), stats = stats_,
                           labels = sim::snapshot_labels(scene, simulation.report().step)]() mutable {
        const auto write_snapshot = [&] {
          const sim::Particles particles = unpack_particles(checkpoint.state);
          sim::write_snapshot(path, particles, labels);
          stats.extent.include(particles);
        };
        if (due.snapshot) write_snapshot();
        if (due.checkpoint) {
          diagnostics_.flush_to_disk();
          checkpoint.stats = stats.numbers();
          sim::write_checkpoint(folder_.checkpoint(), folder_.previous_checkpoint(), checkpoint);
        }
        if (due.parting_snapshot) write_snapshot();
        checkpoint.state = {};  // The next copy takes the same memory.
        return stats.extent;
      });
  if (due.parting_snapshot) ++stats_.snapshots;
}

void Archive::finish(LastState last, const sim::Scene& scene, const Ending& ending) {
  wait_for_files();
  count_seconds();
  last.snapshots = snapshots_present();
  sim::write_whole_stream(folder_.plot(), [&](std::ostream& file) { file << conservation_.plot(); });
  sim::write_whole_stream(folder_.summary(), [&](std::ostream& file) {
    file << summary_json(scene, last, ending, stats_, conservation_);
  });
}

}  // namespace starling::app
