#include "app/cli/job/schedule.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdlib>
#include <stdexcept>
#include <string>

#include "app/cli/announce.hpp"
#include "sim/scene/loading.hpp"

namespace starling::app {

sim::Limit limit_of(const sim::Scene& scene, const EndOptions& options) {
  if (options.steps) {
    return {.steps = *options.steps};
  }
  const double start = scene.particles.time;
  if (options.until) {
    if (options.until->time.unit && !scene.has_units)
      print_notes({sim::detail::note_on_made_up_units(scene)});
    const double until = options.until->in(scene);
    if (!std::isfinite(until) || until < start) {
      throw std::runtime_error(fmt::format("--until must be a finite time from {}, where {} starts, not {}",
                                           start, scene.name, until));
    }
    return {.time = until};
  }
  if (scene.end_step) {
    return {.steps = *scene.end_step};
  }
  if (!scene.end_time) {
    throw std::runtime_error(scene.name + " has no time.end: say when to stop with --until T or --steps N");
  }
  if (*scene.end_time <= start) {
    throw std::runtime_error(
        fmt::format("{} starts at t = {}, which is not before its time.end of {}: use --until T", scene.name,
                    start, *scene.end_time));
  }
  return {.time = *scene.end_time};
}

std::optional<double> parse_wall_seconds(const std::string& text) {
  const auto seconds_in = [](std::string_view part) {
    const std::optional<sim::Quantity> quantity = sim::parse_quantity(part);
    return quantity && quantity->can_be(sim::dimension::time) ? quantity->in(sim::cgs_units) : NAN;
  };
  double seconds = seconds_in(text);
  if (const std::size_t last = text.rfind(':'), first = text.find(':'); first != last) {
    const std::string_view all = text;
    const std::size_t hours = all.find('-') + 1;  // Zero where there are no days.
    seconds = (hours > 0 ? 86400 * seconds_in(all.substr(0, hours - 1)) : 0) +
              3600 * seconds_in(all.substr(hours, first - hours)) +
              60 * seconds_in(all.substr(first + 1, last - first - 1)) + seconds_in(all.substr(last + 1));
  }
  return seconds > 0 ? std::optional(seconds) : std::nullopt;
}

double next_output_time(double time, double interval, double end) {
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
    if (wanted > time + rounding && wanted < next - rounding) next = wanted;
  }
  return next;
}

}  // namespace starling::app
