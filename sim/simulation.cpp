#include "sim/simulation.hpp"

#include "sim/run/backends.hpp"
#include "sim/run/driver.hpp"
#include "sim/run/force_error.hpp"

namespace starling::sim {

namespace {

template <class Start>
detail::Driver start_driver(const Start& start, const Settings& settings, Device device) {
  choose_device(device);  // throws if it cannot be had
  // Enough that the GPU never waits for the host.
  const unsigned steps_in_flight = device == Device::gpu && start.ranks.is_alone() ? 3 : 1;
  return {start, settings, detail::backends_on(device).solver, detail::Capacities::usual_for(start.size()),
          steps_in_flight};
}

}  // namespace

struct Simulation::State {
  detail::Processors processors;
  detail::Driver driver;
};

Simulation::Simulation(const Particles& particles, const Settings& settings, Device device)
    : state_(std::make_unique<State>(
          State{{device, particles.ranks}, start_driver(particles, settings, device)})) {}

Simulation::Simulation(const detail::SavedState& saved, const Settings& settings, Device device)
    : state_(std::make_unique<State>(State{{device, saved.ranks}, start_driver(saved, settings, device)})) {}

Simulation::Simulation(Simulation&& other) noexcept = default;
Simulation& Simulation::operator=(Simulation&& other) noexcept = default;
Simulation::~Simulation() = default;

void Simulation::advance(const Limit& limit, const StepListener& listener) {
  state_->driver.advance(limit, listener);
}
void Simulation::advance(const Limit& limit, const StepListener& listener,
                         const detail::SubstepListener& on_substep) {
  state_->driver.advance(limit, listener, on_substep);
}
std::optional<double> Simulation::paused_at() const { return state_->driver.paused_at(); }
void Simulation::end_paused_step() { state_->driver.end_paused_step(); }
void Simulation::configure(const Settings& settings) { state_->driver.configure(settings); }
void Simulation::refresh_forces() { state_->driver.refresh_forces(); }
Particles Simulation::snapshot(WithForces forces) const { return state_->driver.snapshot(forces); }
detail::SavedState Simulation::save() const { return state_->driver.save(); }
const Settings& Simulation::settings() const { return state_->driver.settings(); }
const StepReport& Simulation::report() const { return state_->driver.report(); }

ForceError Simulation::measure_force_error(std::uint32_t samples) {
  if (!settings().gravity.is_mutual()) return {};
  return detail::measure_force_error(state_->driver.backend(), samples);
}

detail::ParticleView Simulation::view() const { return state_->driver.view(processors().device); }
const detail::Processors& Simulation::processors() const { return state_->processors; }
std::uint64_t Simulation::particles_numbered() const { return state_->driver.numbered(); }

}  // namespace starling::sim
