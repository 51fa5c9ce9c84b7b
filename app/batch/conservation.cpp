#include "app/batch/conservation.hpp"

#include <algorithm>
#include <cmath>

#include "app/plot/plot.hpp"

namespace starling::app {

Conservation::Conservation(const sim::Scene& scene) : is_periodic_(!scene.settings.box.is_open()) {
  for (const sim::Change& change : scene.changes) {
    if (change.step > 0) change_steps_.push_back(change.step);  // The first row follows those of step 0.
  }
}

void Conservation::start_from(const sim::StepReport& report) {
  expected_energy_ += report.total_energy() - previous_.total_energy();
  expected_momentum_ += report.momentum - previous_.momentum;
  expected_angular_momentum_ += report.angular_momentum - previous_.angular_momentum;
  energy_scale_.start_from(report, is_periodic_);
}

void Conservation::add(const sim::StepReport& report) {
  const auto change = std::ranges::lower_bound(change_steps_, previous_.step);
  if (rows_ == 0) first_ = report;
  if (rows_ == 0 || (change != change_steps_.end() && *change < report.step)) start_from(report);
  previous_ = report;
  most_kinetic_ = std::max(most_kinetic_, report.kinetic);
  energy_scale_.include(report);

  latest_ = {.time = report.time,
             .energy = energy_scale_.relative(report.total_energy() - expected_energy_),
             .momentum = length(report.momentum - expected_momentum_),
             .angular_momentum = length(report.angular_momentum - expected_angular_momentum_)};
  for (const auto quantity : {&Drift::energy, &Drift::momentum, &Drift::angular_momentum}) {
    largest_.*quantity = std::max(largest_.*quantity, std::abs(latest_.*quantity));
  }

  if (rows_++ % rows_per_sample_ == 0) samples_.push_back(latest_);
  if (constexpr std::size_t most_samples = 1024; samples_.size() == most_samples) {
    for (std::size_t i = 0; i < most_samples / 2; ++i) samples_[i] = samples_[2 * i];
    samples_.resize(most_samples / 2);
    rows_per_sample_ *= 2;
  }
}

std::string Conservation::plot() const {
  const auto graph = [&](const char* title, const char* label, double Drift::* quantity) {
    Series series{.label = title, .stroke = Stroke::line, .points = {}};
    for (const Drift& sample : samples_) series.points.push_back({sample.time, sample.*quantity});
    series.points.push_back({latest_.time, latest_.*quantity});
    return Graph{.x_label = "time", .y_label = label, .series = {series}};
  };
  return as_svg({graph("energy", "(E - E0) / scale", &Drift::energy),
                 graph("momentum", "|P - P0|", &Drift::momentum),
                 graph("angular momentum", "|L - L0|", &Drift::angular_momentum)});
}

}  // namespace starling::app
