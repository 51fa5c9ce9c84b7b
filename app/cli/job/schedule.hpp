// When a run stops to write a snapshot.
#pragma once

#include <cstdint>
#include <optional>

#include "sim/scene/loading.hpp"
#include "sim/simulation.hpp"
#include "sim/units/quantity.hpp"

namespace starling::app {

struct EndOptions {
  std::optional<sim::detail::Until> until;
  std::optional<std::uint64_t> steps;
};

/// Where a run stops: as the options say, or else the scene. Throws if neither does.
sim::Limit limit_of(const sim::Scene& scene, const EndOptions& options);

/// From "90", "12 h", or Slurm's "1:30:00" and "2-00:00:00". None if it is no time above zero.
std::optional<double> parse_wall_seconds(const std::string& text);

/// The first multiple of `interval` after `time`, or `end` if that comes first or the interval is zero.
/// A multiple that differs from `time` or `end` by rounding alone is that time, so no snapshot comes twice.
double next_output_time(double time, double interval, double end);

/// The same for snapshots, which also come at the listed times and redshifts.
double next_snapshot_time(double time, const sim::OutputSettings& output, double end);

}  // namespace starling::app
