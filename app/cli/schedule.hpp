// When a run stops to write a snapshot.
#pragma once

namespace starling::app {

/// The first multiple of `interval` after `time`, or `end` if that comes first or the interval is zero.
/// A multiple that differs from `time` or `end` by rounding alone is that time, so no snapshot comes twice.
double next_output_time(double time, double interval, double end);

}  // namespace starling::app
