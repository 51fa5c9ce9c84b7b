// When a run stops to write a snapshot. If its end is before the time, it goes backwards.
#pragma once

#include "sim/scene/picture_settings.hpp"

namespace starling::app {

/// The first multiple of `interval` after `time`, or `end` if that comes first or the interval is zero.
/// A multiple that differs from `time` or `end` by rounding alone is that time, so no snapshot comes twice.
double next_output_time(double time, double interval, double end);

/// The same for snapshots, which also come at the listed times and redshifts.
double next_snapshot_time(double time, const sim::OutputSettings& output, double end);

}  // namespace starling::app
