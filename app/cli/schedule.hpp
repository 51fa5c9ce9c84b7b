// When a run stops to write a snapshot.
#pragma once

#include <cstdint>
#include <optional>

#include "sim/scene/scene.hpp"
#include "sim/simulation.hpp"

namespace starling::app {

struct EndOptions {
  std::optional<double> until;
  std::optional<std::uint64_t> steps;
};

/// Where a run stops: as the options say, or else the scene. Throws if neither does.
sim::Limit limit_of(const sim::Scene& scene, const EndOptions& options);

/// The first multiple of `interval` after `time`, or `end` if that comes first or the interval is zero.
/// A multiple that differs from `time` or `end` by rounding alone is that time, so no snapshot comes twice.
double next_output_time(double time, double interval, double end);

}  // namespace starling::app
