#include "sim/simulation.hpp"

#include "sim/step/driver.hpp"
#include "sim/step/force_error.hpp"

namespace starling::sim {

namespace {

template <class Start>
detail::Driver start_driver(const Start& start, const Settings& settings, Device device) {
  choose_device(device);  // throws if it cannot be had
  const unsigned steps_in_flight =
      device == Device::gpu ? 3 : 1;  // enough that the GPU never waits for the host
  return {start, settings, detail::backend_maker(device), detail::Capacities::usual_for(start.size()),
          steps_in_flight};
}

}  // namespace

struct Simulation::State {
  Device device;
  detail::Driver driver;
};

Simulation::Simulation(const Particles& particles, const Settings& settings, Device device)
    : state_(std::make_unique<State>(State{device, start_driver(particles, settings, device)})) {}

Simulation::Simulation(const SavedState& saved, const Settings& settings, Device device)
    : state_(std::make_unique<State>(State{device, start_driver(saved, settings, device)})) {}

Simulation::Simulation(Simulation&& other) noexcept = default;
Simulation& Simulation::operator=(Simulation&& other) noexcept = default;
Simulation::~Simulation() = default;

void Simulation::advance(const Limit& limit, const StepListener& listener) {
  state_->driver.advance(limit, listener);
}
void Simulation::configure(const Settings& settings) { state_->driver.configure(settings); }
void Simulation::refresh_forces() { state_->driver.refresh_forces(); }
Particles Simulation::snapshot(WithForces forces) const { return state_->driver.snapshot(forces); }
SavedState Simulation::save() const { return state_->driver.save(); }
const Settings& Simulation::settings() const { return state_->driver.settings(); }
const StepReport& Simulation::report() const { return state_->driver.report(); }

ForceError Simulation::measure_force_error(std::uint32_t samples) {
  if (!settings().gravity.is_mutual()) return {};
  return detail::measure_force_error(state_->driver.backend(), samples);
}

ParticleView Simulation::view() const {
  const detail::ParticleArrays& arrays = state_->driver.backend().particles().arrays();
  const detail::TreeArrays& tree = state_->driver.backend().tree();
  const detail::InternalUnits& units = state_->driver.units();
  return {state_->device,       arrays.size,
          arrays.position,      arrays.mass,
          arrays.type,          arrays.gas.smoothing_length,
          units.length,         units.mass,
          arrays.velocity,      arrays.origin,
          arrays.level,         arrays.gas.density,
          arrays.gas.energy,    units.velocity,
          settings().gas.gamma, {report().nodes, tree.node, tree.box, tree.parent}};
}

}  // namespace starling::sim
