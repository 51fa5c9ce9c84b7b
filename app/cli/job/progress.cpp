#include "app/cli/job/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <string>
#include <utility>

#include "app/cli/log.hpp"

namespace starling::app {
namespace {

constexpr const char* erase_line = "\r\x1b[K";

std::string as_clock(double seconds) {
  const auto whole = static_cast<long>(std::min(seconds, 1e9));
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace

Progress::Progress(const sim::StepReport& start, const sim::Limit& limit)
    : start_(start), limit_(limit), on_terminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() { clear(); }

void Progress::update(const sim::StepReport& report, std::optional<double> energy_drift) {
  const double now = seconds();
  if (now >= 2 * newer_.seconds) older_ = std::exchange(newer_, {now, share_done(report)});
  if (now >= next_draw_) {
    draw(report, energy_drift);
    // The lines of a log grow sparser as the run goes on.
    next_draw_ = now + (on_terminal_ ? 0.1 : std::clamp(now / 4, 5.0, 600.0));
  }
}

double Progress::share_done(const sim::StepReport& report) const {
  return std::max((report.time - start_.time) / (limit_.time - start_.time),
                  static_cast<double>(report.step - start_.step) / static_cast<double>(limit_.steps));
}

/// By the recent pace. The first steps say little: they allocate, record a graph, and are often short.
std::optional<double> Progress::seconds_left(double done) const {
  constexpr double settling_seconds = 0.5;
  if (older_.seconds < settling_seconds || done <= older_.done) return std::nullopt;
  return (seconds() - older_.seconds) * (1 - done) / (done - older_.done);
}

void Progress::draw(const sim::StepReport& report, std::optional<double> energy_drift) {
  const double done = share_done(report);
  std::string line =
      fmt::format("{:3.0f}%  t = {:.4g}  step {}", std::floor(100 * done), report.time, report.step);
  if (energy_drift) line += fmt::format("  dE/E {:+.1e}", *energy_drift);
  if (const std::optional<double> left = seconds_left(done))
    line += fmt::format("  {} left", as_clock(*left));
  if (on_terminal_) {
    constexpr int width = 16;
    const std::string filled(static_cast<std::size_t>(done * width), '#');
    print_log("{}[{:<{}}] {}", erase_line, filled, width, line);
    bar_is_shown_ = true;
  } else {
    print_log("{}\n", line);
  }
}

void Progress::clear() {
  if (bar_is_shown_) {
    print_log("{}", erase_line);
    bar_is_shown_ = false;
  }
}

double Progress::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - started_).count();
}

}  // namespace starling::app
