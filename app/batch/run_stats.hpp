// What a run has done so far, over all of its jobs. Checkpoints carry it.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>

#include "sim/io/file_labels.hpp"
#include "sim/particles/particles.hpp"
#include "sim/report.hpp"

namespace starling::app {

/// The most that a run's snapshots have held.
struct Extent {
  double reach = 0;  ///< Of any coordinate.
  double mass = 0;
  double inertia = 0;  ///< The sum of m r², about the origin.

  /// Of this rank's alone.
  static Extent of(const sim::Particles& particles);
  /// Of two ranks together.
  Extent operator+(const Extent& other) const {
    return {std::max(reach, other.reach), mass + other.mass, inertia + other.inertia};
  }
  void include(const Extent& snapshot);
};

/// The frames that are safely on the disk.
struct FilmSoFar {
  std::uint32_t checksum = 0;  ///< Of the movie's path and size.
  int frames = 0;
  double last_time = 0;
  std::vector<double> camera = {};
};

struct RunStats {
  double start_time = 0;
  std::uint64_t snapshots = 0;
  std::uint64_t checkpoints = 0;
  double last_snapshot_time = 0;
  double seconds = 0;  ///< On the wall's clock.
  sim::StageTimes milliseconds = {};
  bool has_units = true;
  std::uint32_t tables_checksum = 0;  ///< Of the materials' files.
  Extent extent = {};
  /// The first step's totals, in case diagnostics.csv is lost. Checkpoints of 0.1 lack them.
  std::optional<sim::StepReport> first = {};
  std::array<std::uint64_t, sim::detail::step_rules.size()> steps_by_rule = {};
  sim::StepLimit tightest = {.step = std::numeric_limits<double>::infinity()};
  double tightest_time = 0;
  FilmSoFar film = {};

  static RunStats from(sim::SceneKeys numbers);
  [[nodiscard]] sim::SceneKeys numbers() const;

  void add_step(const sim::StepReport& report) {
    for (const auto& [name, stage] : sim::detail::timers) milliseconds.*stage += report.milliseconds.*stage;
    ++steps_by_rule.at(static_cast<std::size_t>(report.limit.rule));
    if (report.limit.step < tightest.step) {
      tightest = report.limit;
      tightest_time = report.time;
    }
  }
};

}  // namespace starling::app
