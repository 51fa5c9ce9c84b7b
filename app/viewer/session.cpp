#include "app/viewer/session.hpp"

#include <cmath>
#include <stdexcept>
#include <utility>

namespace starling::app {

template <class Change>
bool Session::attempt(Change change) {
  ++revision_;
  try {
    change();
    error_.clear();
    return true;
  } catch (const std::runtime_error& fault) {
    error_ = fault.what();
    playing_ = false;
    return false;
  }
}

Session::Session(sim::Scene scene, sim::Device device) : scene_(std::move(scene)), device_(device) {
  start(scene_.settings);
}

void Session::start(const sim::Settings& settings) {
  simulation_.emplace(scene_.particles, settings, device_);
  reference_energy_ = simulation_->report().total_energy();
}

void Session::step() {
  playing_ = false;
  attempt([&] { simulation_->advance({.steps = 1}); });
}

void Session::reset() {
  const sim::Settings settings = simulation_->settings();
  if (!attempt([&] { start(settings); })) start(scene_.settings);  // these are known to work
}

void Session::configure(const sim::Settings& settings) {
  // A new softening or adiabatic index changes the energy, and that is no drift.
  attempt([&] {
    simulation_->configure(settings);
    reference_energy_ = simulation_->report().total_energy();
  });
}

void Session::play_frame(double drawing_seconds) {
  if (!playing_) return;
  std::optional<double> scene_steps;
  if (const double time_step = simulation_->report().time_step; scene_.end_time && time_step > 0) {
    scene_steps = (*scene_.end_time - scene_.particles.time) / time_step;
  }
  const std::uint64_t steps = steps_per_frame({step_seconds_, drawing_seconds}, scene_steps);
  const Clock::time_point begun = Clock::now();
  attempt([&] { simulation_->advance({.steps = steps}); });
  step_seconds_ = seconds_since(begun) / static_cast<double>(steps);
}

double Session::energy_drift() const {
  const double change = simulation_->report().total_energy() - reference_energy_;
  return change == 0 ? 0 : change / std::abs(reference_energy_);
}

}  // namespace starling::app
