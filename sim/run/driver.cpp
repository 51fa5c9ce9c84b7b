#include "sim/run/driver.hpp"

#include <algorithm>
#include <deque>
#include <exception>
#include <optional>
#include <utility>

#include "primitives/memory/readback.hpp"
#include "sim/gravity/external/fields.hpp"
#include "sim/particles/slices.hpp"
#include "sim/particles/unpack.hpp"
#include "sim/run/check_input.hpp"
#include "sim/run/comoving.hpp"
#include "sim/run/failure.hpp"
#include "sim/run/saving.hpp"
#include "sim/run/transfer.hpp"

namespace starling::sim::detail {
namespace {

/// Whether to go on. A fault must wait until the queued steps are read, or the report would not match the
/// particles.
template <class Listener, class News>
bool tell(const Listener& listener, const News& news, const Communicator& ranks, std::exception_ptr& fault) {
  try {
    return !listener || listener(news);
  } catch (...) {
    fault = std::current_exception();
    ranks.abandon_for_current_fault();
    return false;
  }
}

}  // namespace

int Driver::rough_passes_for(const Settings& settings) {
  if (!settings.gravity.is_mutual() || settings.gravity.method == GravityMethod::direct) return 0;
  return settings.box.is_open() ? 1 : 2;
}

Driver::Driver(const Particles& particles, const Settings& settings, const MakeBackend& make_backend,
               Capacities room, unsigned steps_in_flight)
    : steps_in_flight_(steps_in_flight) {
  check_input(particles);
  check_input(settings);
  check_together(particles, settings);
  units_ = InternalUnits::suited_to(particles, settings);
  setup_ = setup_for(particles, settings, units_, room);
  setup_.time_unit = units_.time();
  backend_ = make_backend(setup_);
  upload_particles(particles, units_, *backend_);
  input_masses_ = SavedArray::of(particles.mass);
  knows_metallicity_ = has_extra(particles, "metallicity");

  latest_.time = particles.time / units_.time();
  settings_.gravity.constant = 0;  // Tells `configure` that no forces are known yet.
  configure(settings);
}

Driver::Driver(const SavedState& saved, const Settings& settings, const MakeBackend& make_backend,
               Capacities room, unsigned steps_in_flight)
    : units_(saved.units()), settings_(settings), steps_in_flight_(steps_in_flight) {
  check_input(settings);
  setup_ = setup_for(saved, settings, room);
  setup_.time_unit = units_.time();
  backend_ = make_backend(setup_);
  input_masses_ = saved.input_masses;
  knows_metallicity_ = saved.arrays.contains("metallicity");
  // Finding the forces again would start from other guesses, and so give other bits.
  if (settings.cosmology.expands()) report_.expansion_loss = saved.number("expansion_loss");
  take_report(restore_state(saved, *backend_));
  configure_backend();
  if (!has_plan(saved)) refresh_forces();
}

void Driver::configure_backend() {
  if (!setup_.ranks.is_alone() && settings_.gravity.is_mutual() &&
      settings_.gravity.method == GravityMethod::direct)
    throw std::runtime_error("gravity.method = direct needs a single rank; use one, or the method tree");
  if (setup_.scale.particles > most_short_origins && settings_.sinks.radius > 0)
    throw std::runtime_error("sinks need at most 2^31 particles; sinks.radius = 0 turns them off");
  backend_->configure(units_.convert(in_force_at(time(), settings_)), extension_);
  if (backend_->features().has(Feature::metals) && !std::exchange(knows_metallicity_, true))
    fill_field(field_named("metallicity"), settings_.cooling.metallicity, *backend_);
  if (backend_->features().has(Feature::changing) && setup_.ranks.any(!input_masses().bytes.empty()))
    upload_exact_masses(std::exchange(input_masses_, {}).as<double>(), units_, *backend_);
}

void Driver::extend(Extension extension) {
  extension_ = std::move(extension);
  configure_backend();
}

void Driver::configure(const Settings& settings) {
  check_input(settings);
  const bool has_begun = report_.substeps > 0 || latest_.is_complete;
  if (has_begun && settings.cosmology.expands() != settings_.cosmology.expands())
    throw std::runtime_error("a universe cannot begin or cease to expand during a run");
  if (has_begun && settings.cosmology.expands() && settings.gas.gamma != settings_.gas.gamma)
    throw std::runtime_error("gas.gamma cannot change during a run in an expanding universe");
  if (has_begun && settings_.gas.eos == EquationOfState::materials && settings.gas.eos != settings_.gas.eos)
    throw std::runtime_error("materials cannot turn into one gas during a run");
  if (settings.time.is_backwards != (units_.velocity < 0))
    throw std::runtime_error("time.backwards cannot change during a run");
  end_paused_step();
  const Settings before = std::exchange(settings_, settings);
  configure_backend();
  // The first step of gas also needs the total energy, and the neighbours' steps.
  const int for_gas = !latest_.is_complete && setup_.features.has(Feature::gas) ? 1 : 0;
  const bool knows_forces =
      before.gravity.is_mutual() && PeriodicBox::from(before.box) == PeriodicBox::from(settings.box);
  find_forces_after(std::max(knows_forces ? 0 : rough_passes_for(settings), for_gas));
}

void Driver::find_forces_after(int rough_passes) {
  for (int pass = 0; pass < rough_passes; ++pass) run_alone(*backend_, {StepKind::refresh, 0, 0});
  refresh_forces();
}

void Driver::refresh_forces() {
  end_paused_step();
  take_report(run_alone(*backend_, {StepKind::refresh, 0, 0}));
  throw_if_broken(latest_);
}

std::optional<double> Driver::paused_at() const {
  const bool has_failed = latest_.is_stalled || !latest_.totals.all_finite();
  return latest_.clock.is_between_steps() || has_failed ? std::nullopt
                                                        : std::optional(latest_.time * units_.time());
}

void Driver::end_paused_step() {
  if (!paused_at()) return;
  take_report(run_alone(*backend_, {StepKind::advance, infinity, 0, MidStep::cut}));
  throw_if_broken(latest_);
}

void Driver::advance(const Limit& limit, const StepListener& listener, const SubstepListener& on_substep) {
  const std::uint64_t last_step = latest_.step + std::min(limit.steps, ~latest_.step);
  for (bool goes_on = true; goes_on;) {
    const double change = next_notch(time(), settings_);
    goes_on = take_steps({settings_.time.sooner(limit.time, change), last_step - latest_.step}, listener,
                         on_substep);
    if (paused_at() || next_notch(time(), settings_) == change) return;
    configure_backend();
    goes_on = goes_on && time() < limit.time && latest_.step < last_step;
  }
}

bool Driver::take_steps(const Limit& limit, const StepListener& listener, const SubstepListener& on_substep) {
  bool goes_on = true;
  StepCommand command{StepKind::advance, limit.time < infinity ? limit.time / units_.time() : infinity,
                      latest_.step + std::min(limit.steps, ~latest_.step)};
  std::deque<primitives::Readback<StepState>> queued;
  std::exception_ptr listener_fault;
  const auto wants_more = [&] {
    if (latest_.is_stalled || latest_.is_paused || !latest_.totals.all_finite()) return false;
    return !latest_.clock.is_between_steps() ||
           (latest_.time < command.stop_time && latest_.step + queued.size() < command.last_step);
  };

  latest_.is_stalled = latest_.is_paused = false;
  backend_->give_command(command);
  for (;;) {
    while (queued.size() < (extension_.callback ? 1 : steps_in_flight_) && wants_more()) {
      backend_->queue_step();
      queued.emplace_back(backend_->memory(), backend_->state());
    }
    if (queued.empty()) break;

    StepState state = queued.front().wait();
    queued.pop_front();
    if (state.gate.shortage != Shortage::none) {
      backend_->memory().wait();  // the steps behind it did nothing
      queued.clear();
      backend_->make_room(state.gate);
      state =
          run_alone(*backend_, {kind_after(state.gate, command.kind), command.stop_time, command.last_step});
      backend_->give_command(command);
    }
    take_report(state);
    if (listener_fault || !state.is_complete || !state.totals.all_finite()) continue;
    const bool has_ended = state.clock.is_between_steps();
    if (has_ended ? tell(listener, report_, setup_.ranks, listener_fault)
                  : tell(on_substep, state.time * units_.time(), setup_.ranks, listener_fault))
      continue;
    goes_on = false;
    command.last_step = 0;  // the step under way still finishes, or pauses
    if (!has_ended && !listener_fault) command.mid_step = MidStep::pause;
    backend_->give_command(command);
  }
  if (listener_fault) std::rethrow_exception(listener_fault);
  throw_if_broken(latest_);
  return goes_on;
}

StepLimit Driver::limit_of(const BoundParticle& particle) const {
  double step = step_of(particle.bound) * std::abs(units_.time());
  double max_step = longest_step(settings_.time);
  if (const Expansion expansion = expansion_of(settings_); expansion.is_on()) {  // in the scale factor
    step *= time() * expansion.rate(time());
    max_step = time() * expansion.longest_step;
  }
  if (max_step < step) return {StepRule::max_step, 0, max_step};
  return {rule_of(particle.bound), rule_of(particle.bound) != StepRule::none ? particle.id : 0, step};
}

void Driver::take_report(const StepState& state) {
  latest_ = state;
  if (state.is_stalled) report_.time = state.time * units_.time();
  if (!state.is_complete) return;
  const Totals& totals = state.totals;
  const double momentum = units_.mass * units_.velocity;
  const double reported = (state.clock.is_between_steps() ? state.time : state.clock.start) * units_.time();
  const InternalUnits then = units_.at(reported, settings_);
  const StepReport before = report_;
  report_ = {.step = state.step,
             .time = reported,
             .time_step = state.last_step * std::abs(units_.time()),
             .kinetic = totals.kinetic * units_.energy() * then.stretch(-2),
             .potential = totals.potential * units_.energy() * then.stretch(-1),
             .thermal = totals.thermal * units_.energy() * then.stretch(3 - (3 * then.gamma)),
             .momentum = momentum * totals.momentum,
             .angular_momentum = momentum * units_.length * totals.angular_momentum,
             .leaves = state.tree.leaves,
             .nodes = state.tree.nodes,
             .milliseconds = state.stage_clock.milliseconds(),
             .substeps = state.work.substeps,
             .rebuilds = state.work.rebuilds,
             .updates = state.work.updates,
             .floor_energy = state.floor_energy * units_.energy(),
             .largest_smoothing_length = totals.widest * units_.length,
             .lacking_neighbours = totals.lacking_neighbours,
             .limit = limit_of(state.limiting),
             .expansion_loss = before.expansion_loss,
             .radiated = state.ledger.settled.radiated * units_.energy(),
             .supernova_energy = state.ledger.settled.supernova_energy * units_.energy(),
             .stars_formed = state.ledger.settled.stars_formed * units_.mass,
             .star_formation_rate = state.ledger.settled.star_formation_rate};
  if (settings_.cosmology.expands() && before.time > 0)
    report_.expansion_loss += lost_to_expansion(before, report_, settings_.gas.gamma);
}

void Driver::throw_if_broken(const StepState& state) const {
  if (state.is_stalled || !state.totals.all_finite()) throw failure_of(state, save(), settings_);
}

SavedState Driver::save() const {
  SavedState saved = save_state(*backend_, latest_, setup_, units_.at(time(), settings_));
  if (settings_.cosmology.expands()) saved.numbers["expansion_loss"] = {report_.expansion_loss};
  saved.input_masses = input_masses();
  return saved;
}

ParticleView Driver::view(Device device) const {
  const TreeArrays& tree = backend_->tree();
  const Settings internal = units_.convert(settings_);
  const Expansion expansion = expansion_of(settings_);
  const double a = expansion.is_on() ? time() : 1;
  const double seconds = settings_.units.length > 0
                             ? settings_.units.time() * (expansion.is_on() ? a / expansion.rate(a) : 1)
                             : 0;
  return {
      backend_->particles(),
      device,
      latest_.population.owned,
      static_cast<Index>(latest_.population.numbered),
      latest_.population.id_offset,
      units_.at(time(), settings_),
      {tree.node != nullptr && setup_.ranks.is_alone() ? report_.nodes : 0, tree.node, tree.box, tree.parent},
      PeriodicBox::from(internal.box),
      internal.gravity.is_mutual() ? internal.gravity.constant : 0,
      setup_.ranks,
      latest_.time,
      seconds * units_.time() / (1e6 * cgs::year),
      seconds > 0 ? settings_.units.of({.length = -2, .mass = 1}) / (a * a) : 0};
}

Particles Driver::snapshot(WithForces forces) const {
  if (paused_at()) throw std::logic_error("a paused step has no snapshot");
  if (forces == WithForces::no) return unpack_particles(save());
  Particles particles = unpack_particles(save(), settings_.gravity.constant);
  ExternalFields moving(settings_.external, settings_.gravity.constant);
  const ExternalPotential external = moving.at(particles.time);
  for (std::size_t i = 0; i < particles.size() && settings_.external.is_present(); ++i) {
    const ExternalGravity field = external.at(particles.position[i]);
    particles.acceleration[i] += field.acceleration;
    particles.potential[i] += field.potential;
  }
  return particles;
}

}  // namespace starling::sim::detail
