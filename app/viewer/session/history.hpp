// How well a run has kept its energy and momentum, in a bounded number of points.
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

  /// Drifts count from this report on. A new softening or adiabatic index changes the energy, and that is no
  /// drift.
  void begin(const sim::StepReport& report, double mass, bool is_periodic) {
    *this = {};
    energy_scale_.start_from(report, is_periodic);
    first_ = report;
    momentum_scale_ = std::sqrt(2 * mass * (report.kinetic + report.thermal + std::abs(report.potential)));
    add(report);
  }

  void add(const sim::StepReport& report) {
    constexpr std::size_t most_points = 256;
    energy_scale_.include(report);
    if (reports_++ % stride_ != 0) return;
    points_.push_back(
        {report.time, energy_drift(report),
         momentum_scale_ > 0 ? length(report.momentum - first_.momentum) / momentum_scale_ : NAN});
    if (points_.size() < most_points) return;
    stride_ *= 2;
    for (std::size_t i = 0; i < most_points / 2; ++i) points_[i] = points_[2 * i];
    points_.resize(most_points / 2);
  }

  [[nodiscard]] double energy_drift(const sim::StepReport& report) const {
    return energy_scale_.relative(report.total_energy() - first_.total_energy());
  }

  [[nodiscard]] const std::vector<Drifts>& points() const { return points_; }

 private:
  sim::StepReport first_;
  EnergyScale energy_scale_;
  double momentum_scale_ = 0;
  std::uint64_t reports_ = 0;
  std::uint64_t stride_ = 1;
  std::vector<Drifts> points_;
};

}  // namespace starling::app
