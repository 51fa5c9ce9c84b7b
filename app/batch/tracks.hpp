// components.csv and sinks.csv, which follow those through a run, and their plots.
#pragma once

#include <optional>

#include "app/batch/rows_file.hpp"
#include "sim/measure/parts/tracker.hpp"
#include "sim/scene/scene.hpp"
#include "sim/simulation.hpp"

namespace starling::app {

class Tracks {
 public:
  /// Rows after `last_step` go.
  Tracks(const std::filesystem::path& folder, const sim::Scene& scene, std::uint64_t last_step,
         const sim::detail::Communicator& ranks);

  [[nodiscard]] std::uint64_t steps_until_due(std::uint64_t step) const {
    return every_ > 0 ? every_ - step % every_ : UINT64_MAX;
  }

  /// If the step is due or the last, and has no rows yet.
  void add(const sim::Simulation& simulation, bool is_last);

  /// These two are for the first rank, and any thread may call the first.
  void flush_to_disk() const;
  void write_plots(const sim::Scene& scene) const;

  /// Throws if a file of the user's is in the way.
  static void require_place(const std::filesystem::path& folder, const sim::Scene& scene);

  /// Whether it is one of these tables or plots, and not a file of the user's with such a name.
  static bool owns(const std::filesystem::path& file);

 private:
  std::filesystem::path folder_;
  std::uint64_t every_;
  sim::detail::Communicator ranks_;
  std::uint64_t first_new_step_ = 0;
  std::optional<sim::detail::Tracker> tracker_;
  std::array<std::optional<RowsFile>, 2> files_;  ///< The first rank's.
};

}  // namespace starling::app
