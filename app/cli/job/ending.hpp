// Where a run ends.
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

/// Where a run stops: as the options say, or else the scene. Throws if neither does. An end that is negative
/// and before the start turns the scene backwards.
sim::Limit limit_of(sim::Scene& scene, const EndOptions& options);

/// From "90", "12 h", or Slurm's "1:30:00" and "2-00:00:00". None if it is no time above zero.
std::optional<double> parse_wall_seconds(const std::string& text);

}  // namespace starling::app
