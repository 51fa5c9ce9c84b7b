#include "app/cli/job/ending.hpp"

#include <fmt/format.h>

#include <cmath>
#include <stdexcept>
#include <string>

#include "app/cli/announce.hpp"
#include "sim/scene/keys/assignment.hpp"

namespace starling::app {

sim::Limit limit_of(sim::Scene& scene, const EndOptions& options) {
  if (options.until && options.until->time.unit && !scene.has_units)
    print_notes({sim::detail::note_on_made_up_units(scene)});
  const double start = scene.particles.time;
  const std::optional<double> end = options.until ? options.until->in(scene) : scene.end_time;
  sim::TimeSettings& time = scene.settings.time;
  const auto gives = [&](const char* key) {
    return sim::detail::find_assignment(scene.keys, key) != nullptr;
  };
  // A snapshot's own end may simply be over.
  if (end && *end < std::min(start, 0.0) && (options.until || gives("time.end")) && !gives("time.backwards"))
    time.is_backwards = true;

  const std::optional<std::uint64_t> steps = options.steps || options.until ? options.steps : scene.end_step;
  if (steps) return {.time = time.is_backwards ? -INFINITY : INFINITY, .steps = *steps};
  if (!end) {
    throw std::runtime_error(scene.name + " has no time.end: say when to stop with --until T or --steps N");
  }
  if (options.until && (!std::isfinite(*end) || time.is_before(*end, start))) {
    throw std::runtime_error(
        fmt::format("--until must be a finite time {} {}, where {} starts, not {}; time.backwards = {} runs "
                    "the other way",
                    time.is_backwards ? "up to" : "from", start, scene.name, *end, !time.is_backwards));
  }
  if (!options.until && !time.is_before(start, *end)) {
    throw std::runtime_error(
        fmt::format("{} starts at t = {}, which is not {} its time.end of {}: use --until T", scene.name,
                    start, time.is_backwards ? "after" : "before", *end));
  }
  return {.time = *end};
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

}  // namespace starling::app
