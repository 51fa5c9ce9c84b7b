#include "app/cli/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <string>

#include "app/batch/conservation.hpp"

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

void Progress::update(const sim::StepReport& report) {
  if (const double now = seconds(); now >= next_draw_) {
    draw(report);
    // The lines of a log grow sparser as the run goes on.
    next_draw_ = now + (on_terminal_ ? 0.1 : std::clamp(now / 4, 5.0, 600.0));
  }
}

double Progress::share_done(const sim::StepReport& report) const {
  return std::max((report.time - start_.time) / (limit_.time - start_.time),
                  static_cast<double>(report.step - start_.step) / static_cast<double>(limit_.steps));
}

void Progress::draw(const sim::StepReport& report) {
  const double done = share_done(report);
  const std::string line = fmt::format(
      "{:3.0f}%  t = {:.4g}  step {}  dE/E {:+.1e}  {} left", std::floor(100 * done), report.time,
      report.step, energy_drift(start_, report), as_clock(seconds() * (1 - done) / (done - done_before_)));
  if (on_terminal_) {
    constexpr int width = 16;
    const std::string filled(static_cast<std::size_t>(done * width), '#');
    fmt::print(stderr, "{}[{:<{}}] {}", erase_line, filled, width, line);
    bar_is_shown_ = true;
  } else {
    fmt::print(stderr, "{}\n", line);
  }
}

void Progress::clear() {
  if (bar_is_shown_) {
    std::fputs(erase_line, stderr);
    bar_is_shown_ = false;
  }
}

double Progress::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - started_).count();
}

}  // namespace starling::app
