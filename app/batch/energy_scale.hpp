// What an error in the energy is measured against.
#pragma once

#include <algorithm>
#include <cmath>

#include "sim/report.hpp"

namespace starling::app {

/// The total energy at the start, unless that means little: where its parts nearly cancel, or in a periodic
/// box, whose potential has no natural zero. There the most kinetic and thermal energy so far counts too.
/// So does all that supernovae have given or gas has radiated, once that is more.
class EnergyScale {
 public:
  /// At the start, and after whatever changes the energy on purpose.
  void start_from(const sim::StepReport& report, bool is_periodic) {
    const double total = std::abs(report.total_energy());
    const double parts = report.kinetic + report.thermal + std::abs(report.potential);
    total_means_little_ = is_periodic || total <= 0.1 * parts;
    value_ = std::max(value_, total);
  }

  void include(const sim::StepReport& report) {
    if (total_means_little_) value_ = std::max(value_, report.kinetic + report.thermal);
    value_ = std::max({value_, report.supernova_energy, std::abs(report.radiated)});
  }

  [[nodiscard]] double value() const { return value_; }
  /// The scale is zero only while there has been no energy of any kind.
  [[nodiscard]] double relative(double change) const { return value_ > 0 ? change / value_ : 0; }

 private:
  bool total_means_little_ = false;
  double value_ = 0;
};

}  // namespace starling::app
