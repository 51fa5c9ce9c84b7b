// What a run has done so far, over all of its jobs. Checkpoints carry it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "sim/io/particle_file.hpp"
#include "sim/report.hpp"

namespace starling::app {

inline constexpr std::array<std::pair<std::string_view, double sim::StageTimes::*>, 8> named_stages{
    {{"integrate", &sim::StageTimes::integrate},
     {"sort", &sim::StageTimes::sort},
     {"tree", &sim::StageTimes::tree},
     {"moments", &sim::StageTimes::moments},
     {"far_field", &sim::StageTimes::far_field},
     {"near_field", &sim::StageTimes::near_field},
     {"gas_density", &sim::StageTimes::gas_density},
     {"gas_forces", &sim::StageTimes::gas_forces}}};

/// The most that a run's snapshots have held.
struct Extent {
  double reach = 0;  ///< Of any coordinate.
  double mass = 0;
  double inertia = 0;  ///< The sum of m r², about the origin.

  void include(const sim::Particles& particles);
};

struct Tally {
  double start_time = 0;
  std::uint64_t snapshots = 0;
  double last_snapshot_time = 0;
  double seconds = 0;  ///< On the wall's clock.
  sim::StageTimes milliseconds = {};
  bool has_units = true;
  Extent extent = {};
  /// Its sums, in case the diagnostics are lost. Checkpoints of the first release have none.
  std::optional<sim::StepReport> first = {};

  static Tally from(sim::SceneKeys numbers);
  [[nodiscard]] sim::SceneKeys numbers() const;

  void add_step(const sim::StepReport& report) {
    for (const auto& [name, stage] : named_stages) milliseconds.*stage += report.milliseconds.*stage;
  }
};

}  // namespace starling::app
