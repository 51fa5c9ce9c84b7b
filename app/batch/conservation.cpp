#include "app/batch/conservation.hpp"

#include <algorithm>

#include "app/validate/plot.hpp"

namespace starling::app {

void Conservation::add(const sim::StepReport& report) {
  if (rows_ == 0) first_ = report;
  latest_ = {.time = report.time,
             .energy = energy_drift(first_, report),
             .momentum = length(report.momentum - first_.momentum),
             .angular_momentum = length(report.angular_momentum - first_.angular_momentum)};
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
  return as_svg({graph("energy", "(E - E0) / |E0|", &Drift::energy),
                 graph("momentum", "|P - P0|", &Drift::momentum),
                 graph("angular momentum", "|L - L0|", &Drift::angular_momentum)});
}

}  // namespace starling::app
