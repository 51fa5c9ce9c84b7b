// How far a run's energy, momentum and angular momentum have strayed from their first values.
#pragma once

#include <string>
#include <vector>

#include "app/batch/energy_scale.hpp"
#include "sim/scene/scene.hpp"

namespace starling::app {

struct Drift {
  double time = 0;
  double energy = 0;    ///< Over the energy scale.
  double momentum = 0;  ///< The length of the change, in the scene's units.
  double angular_momentum = 0;
};

class Conservation {
 public:
  explicit Conservation(const sim::Scene& scene);

  /// What one of the scene's changes brings is no drift. Nor is the error of the step after it, since the
  /// rows do not tell the two apart.
  void add(const sim::StepReport& report);

  [[nodiscard]] const sim::StepReport& first() const { return first_; }
  [[nodiscard]] const Drift& latest() const { return latest_; }
  [[nodiscard]] const Drift& largest() const { return largest_; }

  [[nodiscard]] double energy_scale() const { return energy_scale_.value(); }
  [[nodiscard]] double most_kinetic() const { return most_kinetic_; }

  [[nodiscard]] std::string plot() const;

 private:
  /// From here on, drift is what is added to that so far.
  void start_from(const sim::StepReport& report);

  bool is_periodic_;
  std::vector<std::uint64_t> change_steps_;
  std::uint64_t rows_ = 0;
  sim::StepReport first_;
  sim::StepReport previous_;
  double expected_energy_ = 0;
  sim::Vector3d expected_momentum_{};
  sim::Vector3d expected_angular_momentum_{};
  EnergyScale energy_scale_;
  double most_kinetic_ = 0;
  Drift latest_;
  Drift largest_;
  std::vector<Drift> samples_;  ///< Thinned as the run grows.
  std::uint64_t rows_per_sample_ = 1;
};

}  // namespace starling::app
