#include "app/batch/archive.hpp"

#include <utility>

#include "app/batch/measurement_files.hpp"
#include "sim/io/storage/file_error.hpp"
#include "sim/particles/particle_view.hpp"
#include "sim/particles/types.hpp"
#include "sim/particles/unpack.hpp"
#include "sim/scene/keys/assignment.hpp"
#include "sim/scene/keys/material_keys.hpp"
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
    particles.ranks.on_first([&] {
      write_csv(table_beside(snapshot, kind), table);
      write_plot(plot_beside(table_beside(snapshot, kind)), kind, table);
    });
  }
}

}  // namespace

Archive::Archive(const OutputFolder& folder, const sim::RunIdentity& identity, const sim::Scene& scene,
                 const RunStats& stats, const sim::StepReport& now)
    : folder_(folder),
      ranks_(folder.ranks()),
      identity_(identity),
      stats_(stats),
      conservation_(scene),
      tracks_(folder.path(), scene, now.step, ranks_) {
  ranks_.on_first([&] {
    diagnostics_.emplace(folder.diagnostics(), scene, now.step,
                         [this](const sim::StepReport& row) { take_earlier_row(row); });
    if (rows_kept_ == 0) diagnostics_->add(now);
  });
  if (rows_kept_ == 0) take_earlier_row(now);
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
  for (std::uint64_t i = 0; i < stats_.snapshots && ranks_.is_first(); ++i)
    present += exists(folder_.snapshot(i), unreadable) || exists(folder_.member_of_snapshot(i, 0), unreadable)
                   ? 1
                   : 0;
  return present;
}

void Archive::add_step(const sim::StepReport& report) {
  if (diagnostics_) diagnostics_->add(report);
  conservation_.add(report);
  stats_.add_step(report);
}

void Archive::take_written_files() {
  if (writing_.valid() &&
      !ranks_.any(writing_.wait_for(std::chrono::seconds(0)) != std::future_status::ready))
    wait_for_files();
}

void Archive::wait_for_files() {
  if (!writing_.valid()) return;
  Written own{};
  ranks_.agree_on([&] { own = writing_.get(); });
  const std::vector<Written> written = ranks_.gather(own);
  stats_.extent.include(ranks_.sum(own.extent));
  ranks_.on_first([&] { publish(written); });
}

void Archive::publish(const std::vector<Written>& written) {
  auto [snapshot, first_file, checkpoint, stats] = std::exchange(pending_, {});
  if (first_file) sim::naming_file(snapshot, [&file = *first_file] { file.finish(); });
  if (!checkpoint) return;
  std::uint64_t slots = 0;
  for (const Written& each : written) slots += checkpoint->parts.emplace_back(each.part).slots;
  checkpoint->state.numbers["owned"] = {static_cast<double>(slots)};
  stats.extent = stats_.extent;
  write_checkpoint(*checkpoint, stats);
}

void Archive::abandon_for_current_fault() {
  ranks_.abandon_for_current_fault();
  if (ranks_.is_alone()) return;
  writing_ = {};
  pending_ = {};
}

void Archive::count_seconds() {
  const auto now = std::chrono::steady_clock::now();
  stats_.seconds += std::chrono::duration<double>(now - std::exchange(counted_until_, now)).count();
}

void Archive::record(const sim::Simulation& simulation, const sim::Scene& scene, Due due) {
  // The checkpoint must not be lost with a snapshot that comes after it.
  if (!ranks_.is_alone() && due.checkpoint && due.parting_snapshot)
    record(simulation, scene, {.checkpoint = std::exchange(due.checkpoint, false)});
  wait_for_files();
  count_seconds();
  const std::uint64_t number = stats_.snapshots;
  if (due.snapshot) {
    ++stats_.snapshots;
    stats_.last_snapshot_time = simulation.report().time;
    measure_beside(folder_.snapshot(number), simulation, scene);
  }
  if (due.checkpoint) ++stats_.checkpoints;
  stats_.tables_checksum = sim::detail::checksum_of_tables(scene.settings);
  sim::Checkpoint content{.state = simulation.save(),
                          .keys = sim::lasting_keys(scene),
                          .units = scene.units,
                          .identity = identity_.text(simulation.report().step),
                          .stats = {},
                          .number = stats_.checkpoints};
  const sim::SnapshotLabels labels = sim::snapshot_labels(scene, simulation.report().step);
  ranks_.is_alone() ? write_alone(std::move(content), labels, number, due)
                    : write_together(std::move(content), labels, number, due);
  if (due.parting_snapshot) ++stats_.snapshots;
}

void Archive::write_checkpoint(sim::Checkpoint& content, const RunStats& stats) const {
  if (diagnostics_) diagnostics_->flush_to_disk();
  tracks_.flush_to_disk();
  content.stats = stats.numbers();
  sim::write_checkpoint(folder_.checkpoint(), folder_.previous_checkpoint(), content);
  folder_.keep_parts_of(content.number);
}

void Archive::write_alone(sim::Checkpoint content, const sim::SnapshotLabels& labels, std::uint64_t snapshot,
                          Due due) {
  writing_ =
      std::async(std::launch::async, [=, this, checkpoint = std::move(content), stats = stats_]() mutable {
        const auto write_snapshot = [&] {
          const sim::Particles particles = unpack_particles(checkpoint.state);
          sim::write_snapshot(folder_.snapshot(snapshot), particles, labels);
          stats.extent.include(Extent::of(particles));
        };
        if (due.snapshot) write_snapshot();
        if (due.checkpoint) write_checkpoint(checkpoint, stats);
        if (due.parting_snapshot) write_snapshot();
        checkpoint.state = {};  // The next copy takes the same memory.
        return Written{stats.extent, {}};
      });
}

/// All messages are sent before the other thread starts.
void Archive::write_together(sim::Checkpoint content, const sim::SnapshotLabels& labels,
                             std::uint64_t snapshot, Due due) {
  const std::filesystem::path path = folder_.member_of_snapshot(snapshot, ranks_.rank());
  sim::detail::SavedState state = std::exchange(content.state, {{}, {}, content.state.numbers, {}});
  sim::detail::SavedState slice;
  sim::detail::FileSet set{ranks_.size(), {}};
  std::unique_ptr<sim::UnfinishedFile> file;
  if (due.snapshot || due.parting_snapshot) {
    slice = slice_by_origin(state);
    for (const sim::ParticleType type : slice.array<sim::ParticleType>("type")) {
      if (type != sim::detail::removed_type) ++set.counts[index_of(type)];
    }
    for (std::uint64_t& count : set.counts) count = ranks_.sum(count);
    file = sim::naming_file(path, [&] { return std::make_unique<sim::UnfinishedFile>(path); });
  }
  const sim::UnfinishedFile* const unfinished = file.get();
  pending_ = {path, std::move(file), due.checkpoint ? std::optional(content) : std::nullopt, stats_};
  writing_ = std::async(std::launch::async, [=, this, number = content.number, state = std::move(state),
                                             slice = std::move(slice)]() mutable {
    Written written{};
    if (due.checkpoint) written.part = sim::write_checkpoint_part(folder_.path(), number, state);
    state = {};
    if (unfinished == nullptr) return written;
    const sim::Particles particles = unpack_particles(std::exchange(slice, {}));
    written.extent = Extent::of(particles);
    sim::naming_file(path, [&] {
      write_member_of_set(unfinished->hidden(), particles, labels, set);
      ranks_.is_first() ? sim::Descriptor(unfinished->hidden(), O_RDONLY).flush_to_disk()
                        : unfinished->finish();
    });
    return written;
  });
}

void Archive::finish(LastState last, const sim::Scene& scene, const Ending& ending) {
  wait_for_files();
  count_seconds();
  if (!ranks_.is_first()) return;
  last.snapshots = snapshots_present();
  tracks_.write_plots(scene);
  sim::write_whole_stream(folder_.plot(), [&](std::ostream& file) { file << conservation_.plot(); });
  sim::write_whole_stream(folder_.summary(), [&](std::ostream& file) {
    file << summary_json(scene, last, ending, stats_, conservation_);
  });
}

}  // namespace starling::app
