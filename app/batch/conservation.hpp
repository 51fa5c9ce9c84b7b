// How far a run's energy, momentum and angular momentum have strayed from their first values.
#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "sim/report.hpp"

namespace starling::app {

/// Absolute for a system that starts with no total energy.
inline double energy_drift(const sim::StepReport& first, const sim::StepReport& now) {
  const double initial = first.total_energy();
  return (now.total_energy() - initial) / (initial == 0 ? 1 : std::abs(initial));
}

struct Drift {
  double time = 0;
  double energy = 0;
  double momentum = 0;  ///< The length of the change, in the scene's units.
  double angular_momentum = 0;
};

class Conservation {
 public:
  void add(const sim::StepReport& report);

  [[nodiscard]] std::uint64_t rows() const { return rows_; }
  [[nodiscard]] const sim::StepReport& first() const { return first_; }
  [[nodiscard]] const Drift& latest() const { return latest_; }
  [[nodiscard]] const Drift& largest() const { return largest_; }

  [[nodiscard]] std::string plot() const;

 private:
  std::uint64_t rows_ = 0;
  sim::StepReport first_;
  Drift latest_;
  Drift largest_;
  std::vector<Drift> samples_;  ///< Thinned as the run grows.
  std::uint64_t rows_per_sample_ = 1;
};

}  // namespace starling::app
