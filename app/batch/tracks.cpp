#include "app/batch/tracks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fstream>

#include "app/batch/measurement_files.hpp"
#include "app/plot/plot.hpp"
#include "sim/scene/components/component.hpp"

namespace starling::app {
namespace {

namespace fs = std::filesystem;
using sim::detail::Measurement;

struct Track {
  Measurement kind;
  sim::detail::Table sim::detail::Tracker::Tables::* table;

  [[nodiscard]] fs::path in(const fs::path& folder) const {
    return folder / fmt::format("{}.csv", sim::detail::measurement_names.at(static_cast<std::size_t>(kind)));
  }

  [[nodiscard]] sim::detail::Table headings() const {
    sim::detail::Table empty = sim::detail::Tracker::headings().*table;
    empty.names.insert(empty.names.begin(), {"step", "time"});
    return empty;
  }

  [[nodiscard]] std::string header() const { return fmt::format("{}", fmt::join(headings().names, ",")); }
};

constexpr std::array<Track, 2> tracks{{{Measurement::components, &sim::detail::Tracker::Tables::components},
                                       {Measurement::sinks, &sim::detail::Tracker::Tables::sinks}}};

}  // namespace

bool Tracks::owns(const fs::path& file) {
  return std::ranges::any_of(tracks, [&](const Track& track) {
    const fs::path table = track.in(file.parent_path());
    if ((file != table && file != plot_beside(table)) || !is_regular_file(table)) return false;
    // A run that is killed may leave it empty.
    std::string first_line(track.header().size(), '\0');
    std::ifstream(table).read(first_line.data(), std::ssize(first_line));
    return file == table ? first_line == track.header() || is_empty(table)
                         : first_line == track.header() && is_own_plot(file);
  });
}

void Tracks::require_place(const fs::path& folder, const sim::Scene& scene) {
  for (const Track& track : tracks) {
    for (const fs::path& file : {track.in(folder), plot_beside(track.in(folder))}) {
      if (scene.output.track_every > 0 && exists(file) && !owns(file) && !is_own_plot(file))
        throw std::runtime_error(file.string() + ": is not a run's, and output.track_every would replace it");
    }
  }
}

Tracks::Tracks(const fs::path& folder, const sim::Scene& scene, std::uint64_t last_step,
               const sim::detail::Communicator& ranks)
    : folder_(folder), every_(scene.output.track_every), ranks_(ranks) {
  ranks.on_first([&] {
    require_place(folder, scene);
    for (std::size_t k = 0; k < tracks.size(); ++k) {
      const fs::path table = tracks[k].in(folder);
      if (every_ == 0 && !owns(table)) continue;
      files_[k].emplace(table, tracks[k].header(), last_step, [&](RowsFile::Row row) {
        first_new_step_ = std::max(first_new_step_, static_cast<std::uint64_t>(row[0]) + 1);
      });
    }
  });
  first_new_step_ = ranks.of_first(first_new_step_);
}

void Tracks::add(const sim::Simulation& simulation, bool is_last) {
  const sim::StepReport& now = simulation.report();
  if (every_ == 0 || now.step < first_new_step_ || (now.step % every_ != 0 && !is_last)) return;
  first_new_step_ = now.step + 1;
  if (!tracker_) tracker_.emplace(simulation.processors().device);
  const sim::detail::Tracker::Tables tables =
      tracker_->measure(simulation.view(), simulation.settings(), now.time);
  ranks_.on_first([&] {
    for (std::size_t k = 0; k < tracks.size(); ++k) {
      std::string lines;
      for (const std::vector<double>& row : (tables.*tracks[k].table).rows)
        lines += fmt::format("{},{},{}\n", now.step, now.time, as_cells(row));
      if (std::optional<RowsFile>& file = files_[k]; file && !lines.empty()) file->append(lines);
    }
  });
}

void Tracks::flush_to_disk() const {
  for (const std::optional<RowsFile>& file : files_) {
    if (file) file->flush_to_disk();
  }
}

void Tracks::write_plots(const sim::Scene& scene) const {
  for (std::size_t k = 0; k < tracks.size() && every_ > 0; ++k) {
    constexpr std::uint64_t most_times = 500;
    const std::uint64_t stride = first_new_step_ / every_ / most_times + 1;
    sim::detail::Table table = tracks[k].headings();
    read_rows(tracks[k].in(folder_), tracks[k].header(), [&](RowsFile::Row row, std::size_t /*end*/) {
      if (static_cast<std::uint64_t>(row[0]) / every_ % stride == 0)
        table.rows.emplace_back(row.begin(), row.end());
      return true;
    });
    if (!table.rows.empty())
      write_plot(plot_beside(tracks[k].in(folder_)), tracks[k].kind, table,
                 sim::detail::component_names(scene.keys));
  }
}

}  // namespace starling::app
