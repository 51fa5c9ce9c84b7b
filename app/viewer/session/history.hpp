// How well a run has kept its energy and momentum, and how fast it has formed stars, in a bounded number of
// points.
#pragma once

#include <cmath>
#include <vector>

#include "app/batch/energy_scale.hpp"

namespace starling::app {

class History {
 public:
  struct Drifts {
    double time;
    double energy;
    double momentum;  ///< Not a number if the mass is unknown.
  };

  struct Formation {
    double time;
    double rate;
  };

  /// Drifts count from this report on. A new softening or adiabatic index changes the energy, and that is no
  /// drift. The history of star formation goes on, without what lies ahead.
  void begin(const sim::StepReport& report, double mass, bool is_periodic) {
    std::vector<Formation> earlier = std::move(formation_);
    std::erase_if(earlier, [&](const Formation& point) { return point.time >= report.time; });
    *this = {};
    formation_ = std::move(earlier);
    energy_scale_.start_from(report, is_periodic);
    first_ = report;
    momentum_scale_ = std::sqrt(2 * mass * (report.kinetic + report.thermal + std::abs(report.potential)));
    add(report);
  }

  void add(const sim::StepReport& report) {
    energy_scale_.include(report);
    add_formation(report);
    if (reports_++ % stride_ != 0) return;
    points_.push_back(
        {report.time, energy_drift(report),
         momentum_scale_ > 0 ? length(report.momentum - first_.momentum) / momentum_scale_ : NAN});
    if (points_.size() < most_points) return;
    stride_ *= 2;
    halve(points_);
  }

  [[nodiscard]] double energy_drift(const sim::StepReport& report) const {
    return energy_scale_.relative(report.total_energy() - first_.total_energy());
  }

  [[nodiscard]] const std::vector<Drifts>& points() const { return points_; }

  [[nodiscard]] const std::vector<Formation>& formation() const { return formation_; }

 private:
  static constexpr std::size_t most_points = 256;

  template <class Point>
  static void halve(std::vector<Point>& points) {
    for (std::size_t i = 0; i < most_points / 2; ++i) points[i] = points[2 * i];
    points.resize(most_points / 2);
  }

  /// Points keep about evenly apart in time.
  void add_formation(const sim::StepReport& report) {
    if (!formation_.empty() &&
        most_points * (report.time - formation_.back().time) < report.time - formation_.front().time)
      return;
    formation_.push_back({report.time, report.star_formation_rate});
    if (formation_.size() == most_points) halve(formation_);
  }

  sim::StepReport first_;
  EnergyScale energy_scale_;
  double momentum_scale_ = 0;
  std::uint64_t reports_ = 0;
  std::uint64_t stride_ = 1;
  std::vector<Drifts> points_;
  std::vector<Formation> formation_;
};

}  // namespace starling::app
