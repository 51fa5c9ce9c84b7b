// A run's progress on stderr: a bar on a terminal, and a line now and then in a log.
#pragma once

#include <chrono>
#include <optional>

#include "sim/report.hpp"
#include "sim/simulation.hpp"

namespace starling::app {

class Progress {
 public:
  Progress(const sim::StepReport& start, const sim::Limit& limit);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// Where a resumed run takes up, from which the time left is judged.
  void skip_to(const sim::StepReport& report) { older_ = newer_ = {0, share_done(report)}; }

  void update(const sim::StepReport& report, std::optional<double> energy_drift = {});

  /// Takes the bar off the terminal, so that the next line starts clean.
  void clear();

  [[nodiscard]] double seconds() const;

 private:
  [[nodiscard]] double share_done(const sim::StepReport& report) const;
  [[nodiscard]] std::optional<double> seconds_left(double done) const;
  void draw(const sim::StepReport& report, std::optional<double> energy_drift);

  struct Mark {
    double seconds = 0;
    double done = 0;
  };

  sim::StepReport start_;
  sim::Limit limit_;
  bool on_terminal_;
  bool bar_is_shown_ = false;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  double next_draw_ = 0;  ///< In seconds from the start.
  Mark older_;            ///< From a quarter to a half of the way through the seconds so far.
  Mark newer_;
};

}  // namespace starling::app
