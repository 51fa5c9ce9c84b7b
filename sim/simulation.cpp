#include "sim/simulation.hpp"

#include "sim/run/backends.hpp"
#include "sim/run/driver.hpp"
#include "sim/run/force_error.hpp"

namespace starling::sim {

namespace {

template <class Start, class... More>
detail::Driver start_driver(const Start& start, const Settings& settings,
                            const detail::Processors& processors, More&... more) {
  choose_device(processors.device);  // throws if it cannot be had
  // Enough that the GPU never waits for the host.
  const unsigned steps_in_flight = processors.device == Device::gpu && processors.ranks.is_alone() ? 3 : 1;
  return {start,
          settings,
          detail::backends_on(processors.device).solver,
          detail::Capacities::usual_for(start.size()),
          steps_in_flight,
          more...};
}

}  // namespace

struct Simulation::State {
  detail::Processors processors;
  detail::Driver driver;
  std::unique_ptr<detail::Exchange> exchange = {};
};

Simulation::Simulation(const Particles& particles, const Settings& settings, Device device)
    : state_(std::make_unique<State>(
          State{{device, particles.ranks}, start_driver(particles, settings, {device, particles.ranks})})) {}

Simulation::Simulation(const detail::SavedState& saved, const Settings& settings, Device device)
    : state_(std::make_unique<State>(
          State{{device, saved.ranks}, start_driver(saved, settings, {device, saved.ranks})})) {}

Simulation::Simulation(const detail::GivenParticles& given, const Settings& settings, Device device)
    : state_(std::make_unique<State>(
          State{{device}, start_driver(given, settings, {device}, *detail::make_exchange(device))})) {}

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

void Simulation::assign(std::span<const detail::GivenField> columns) {
  if (!state_->exchange) state_->exchange = detail::make_exchange(processors().device);
  state_->driver.assign(state_->exchange->on_device(columns).columns, *state_->exchange);
}

void Simulation::set_callback(detail::ForceCallback callback) {
  state_->driver.set_callback(std::move(callback));
}

ForceError Simulation::measure_force_error(std::uint32_t samples) {
  if (!settings().gravity.is_mutual()) return {};
  return detail::measure_force_error(state_->driver.backend(), samples);
}

detail::ParticleView Simulation::view() const { return state_->driver.view(processors().device); }
const detail::Processors& Simulation::processors() const { return state_->processors; }
std::uint64_t Simulation::particles_numbered() const { return state_->driver.numbered(); }

}  // namespace starling::sim
