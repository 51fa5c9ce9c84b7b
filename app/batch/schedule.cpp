#include "app/batch/schedule.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <stdexcept>

namespace starling::app {

double next_output_time(double time, double interval, double end) {
  if (end < time) return 0 - next_output_time(-time, interval, -end);
  if (interval == 0) {
    return end;
  }
  const double intervals = time / interval;
  if (std::abs(intervals) > 1e9) {
    throw std::runtime_error(
        fmt::format("output.interval = {} is too short beside the time {}", interval, time));
  }
  constexpr double rounding = 1e-6;  // Of an interval.
  const double product = (std::floor(intervals + rounding) + 1) * interval;
  if (product > end - (rounding * interval)) {
    return end;
  }
  // The user who asks for every 0.1 means 0.3, which 3 * 0.1 is not.
  const double decimal = std::strtod(fmt::format("{:.14e}", product).c_str(), nullptr);
  return std::abs(decimal - product) <= 0x1p-52 * std::abs(product) ? decimal : product;
}

double next_snapshot_time(double time, const sim::OutputSettings& output, double end) {
  std::vector<double> listed = output.times;
  for (const double redshift : output.redshifts) listed.push_back(1 / (1 + redshift));
  double next = next_output_time(time, output.interval, end);
  for (const double wanted : listed) {
    const double rounding = 1e-12 * std::abs(wanted);
    if (wanted > std::min(time, next) + rounding && wanted < std::max(time, next) - rounding) next = wanted;
  }
  return next;
}

}  // namespace starling::app
