// How well a run has kept its energy and momentum, in a bounded number of points.
#pragma once

#include <cmath>
#include <vector>

#include "app/batch/energy_scale.hpp"

namespace starling::app {

class History {
 public:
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
    constexpr std::size_t most_points = 512;
    energy_scale_.include(report);
    if ((report.step - first_.step) % stride_ != 0) return;
    energy_.push_back(static_cast<float>(energy_drift(report)));
    momentum_.push_back(
        static_cast<float>(relative(length(report.momentum - first_.momentum), momentum_scale_)));
    if (energy_.size() < most_points) return;
    stride_ *= 2;
    for (std::vector<float>* points : {&energy_, &momentum_}) {
      for (std::size_t i = 0; i < most_points / 2; ++i) (*points)[i] = (*points)[2 * i];
      points->resize(most_points / 2);
    }
  }

  [[nodiscard]] double energy_drift(const sim::StepReport& report) const {
    return energy_scale_.relative(report.total_energy() - first_.total_energy());
  }

  [[nodiscard]] const std::vector<float>& energy() const { return energy_; }
  [[nodiscard]] const std::vector<float>& momentum() const { return momentum_; }

 private:
  static double relative(double change, double scale) {
    return scale != 0 ? change / std::abs(scale) : change;
  }

  sim::StepReport first_;
  EnergyScale energy_scale_;
  double momentum_scale_ = 0;
  std::uint64_t stride_ = 1;
  std::vector<float> energy_;
  std::vector<float> momentum_;
};

}  // namespace starling::app
