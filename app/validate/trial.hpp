// One run of a scene, and the ways in which its particles are compared with an answer.
#pragma once

#include <functional>

#include "app/validate/exact.hpp"
#include "app/validate/problems.hpp"
#include "sim/scene/scene.hpp"
#include "sim/simulation.hpp"

namespace starling::app {

/// A gas particle along the one coordinate on which the answer depends.
struct Sample {
  double place;
  GasState state;
};

/// What the rounding of single-precision forces can add up to in a thousand steps.
inline constexpr double round_off = 1e-5;

using Answer = std::function<GasState(double place)>;
using Quantity = double GasState::*;

class Trial {
 public:
  Trial(const std::string& scene, std::vector<std::string> keys, const Conditions& conditions);

  void advance_to(double time);

  [[nodiscard]] const sim::Scene& scene() const { return scene_; }
  [[nodiscard]] double gamma() const { return scene_.settings.gas.gamma; }
  [[nodiscard]] const sim::StepReport& report() const { return simulation_.report(); }
  [[nodiscard]] sim::Particles particles() const { return simulation_.snapshot(); }

  // The largest changes so far, relative to the start's energy, and to the particles' bulk and thermal
  // momenta now.
  [[nodiscard]] double energy_drift() const { return energy_drift_; }
  [[nodiscard]] double momentum_drift() const;
  [[nodiscard]] double angular_momentum_drift() const;

  // The gas whose place lies from `low` or zero to `high`, with its velocity along x, outwards, or around the
  // z axis.
  [[nodiscard]] std::vector<Sample> along_x(double low, double high) const;
  [[nodiscard]] std::vector<Sample> along_radius(const sim::Vector3d& centre, double high) const;
  [[nodiscard]] std::vector<Sample> around_axis(const sim::Vector3d& centre, double high) const;

 private:
  template <class Project>
  std::vector<Sample> samples(double low, double high, const Project& project) const;

  sim::Scene scene_;
  sim::Simulation simulation_;
  sim::StepReport start_;
  double energy_drift_ = 0;
  double momentum_change_ = 0;
  double angular_momentum_change_ = 0;
};

/// The mean of the particles' absolute errors.
double mean_error(const std::vector<Sample>& samples, const Answer& answer, Quantity quantity);

/// Means in bins of this width, without the empty ones.
std::vector<Point> binned(const std::vector<Sample>& samples, Quantity quantity, double width);

/// Minus the slope of the line through the logarithms of (resolution, error).
double convergence_order(const std::vector<Point>& errors);

/// Some of the particles, beside the answer.
Graph profile(const std::vector<Sample>& samples, const Answer& answer, Quantity quantity,
              const std::string& coordinate);

/// Of density, velocity and pressure.
std::vector<Graph> profiles(const std::vector<Sample>& samples, const Answer& answer,
                            const std::string& coordinate);

}  // namespace starling::app
