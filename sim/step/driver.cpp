#include "sim/step/driver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <exception>
#include <stdexcept>
#include <utility>

#include "primitives/memory/readback.hpp"
#include "sim/step/check_input.hpp"

namespace starling::sim::detail {
namespace {

/// A stage that did not run leaves its mark stale, and takes no time.
StageTimes stage_times(const StepState& state) {
  std::uint64_t previous = state.nanoseconds[static_cast<int>(Mark::start)];
  const auto until = [&](Mark mark) {
    const std::uint64_t now = std::max(previous, state.nanoseconds[static_cast<int>(mark)]);
    return 1e-6 * static_cast<double>(now - std::exchange(previous, now));
  };
  StageTimes times;
  times.integrate = until(Mark::drift);
  times.sort = until(Mark::sort);
  times.tree = until(Mark::tree);
  times.moments = until(Mark::moments);
  times.far_field = until(Mark::far_field);
  times.near_field = until(Mark::near_field);
  times.gas_density = until(Mark::density);
  times.gas_forces = until(Mark::gas_forces);
  times.integrate += until(Mark::end);
  return times;
}

}  // namespace

Driver::Driver(const Particles& particles, const Settings& settings, const MakeBackend& make_backend,
               Capacities room, unsigned steps_in_flight)
    : steps_in_flight_(steps_in_flight) {
  check_input(particles);
  check_input(settings);
  units_ = InternalUnits::suited_to(particles, settings);
  backend_ = make_backend(particles, units_, room);

  settings_.gravity.constant = 0;
  configure(settings);
}

void Driver::configure(const Settings& settings) {
  check_input(settings);
  const bool gravity_is_new = settings_.gravity.constant == 0 && settings.gravity.constant > 0;
  settings_ = settings;
  backend_->configure(units_.convert(settings));
  // The error allowed depends on the acceleration, so a rough pass comes first.
  if (gravity_is_new) run_alone(StepKind::refresh);
  refresh_forces();
}

void Driver::refresh_forces() {
  take_report(run_alone(StepKind::refresh));
  throw_if_broken(latest_);
}

StepState Driver::run_alone(StepKind kind) {
  for (;; kind = StepKind::resume) {
    backend_->give_order({kind, 0});
    backend_->queue_step();
    const StepState state = primitives::Readback(backend_->memory(), backend_->state()).wait();
    if (state.gate.shortage == Shortage::none) return state;
    backend_->make_room(state.gate);
  }
}

void Driver::advance(const Limit& limit, const StepListener& listener) {
  const StepOrder order{StepKind::advance, limit.time / units_.time()};
  std::deque<primitives::Readback<StepState>> queued;
  std::uint64_t taken = 0;
  bool is_stopping = false;
  std::exception_ptr listener_fault;

  backend_->give_order(order);
  for (;;) {
    is_stopping = is_stopping || latest_.time >= order.stop_time || !latest_.totals.all_finite();
    while (!is_stopping && queued.size() < std::min<std::uint64_t>(steps_in_flight_, limit.steps - taken)) {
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
      state = run_alone(StepKind::resume);
      backend_->give_order(order);
    }
    if (!state.is_complete) {
      latest_.is_stalled = state.is_stalled;
      is_stopping = true;
      continue;
    }
    ++taken;
    take_report(state);
    try {
      if (listener && !listener_fault && state.totals.all_finite() && !listener(report_)) is_stopping = true;
    } catch (...) {  // the queued steps must still be read, or the report would not match the particles
      listener_fault = std::current_exception();
      is_stopping = true;
    }
  }
  if (listener_fault) std::rethrow_exception(listener_fault);
  throw_if_broken(latest_);
}

void Driver::take_report(const StepState& state) {
  latest_ = state;
  const Totals& totals = state.totals;
  const double momentum = units_.mass * units_.velocity;
  report_ = {.step = state.step,
             .time = state.time * units_.time(),
             .time_step = state.last_step * units_.time(),
             .kinetic = totals.kinetic * units_.energy(),
             .potential = totals.potential * units_.energy(),
             .thermal = totals.thermal * units_.energy(),
             .momentum = momentum * totals.momentum,
             .angular_momentum = momentum * units_.length * totals.angular_momentum,
             .leaves = state.tree.leaves,
             .nodes = state.tree.nodes,
             .milliseconds = stage_times(state)};
}

void Driver::throw_if_broken(const StepState& state) const {
  if (state.is_stalled) {
    throw std::runtime_error(fmt::format(
        "at t = {} the time step is too small to advance the clock; a larger gravity.softening lengthens it",
        report_.time));
  }
  if (state.totals.all_finite()) return;
  const Particles particles = snapshot(WithForces::no);
  const Index first = state.totals.first_broken;
  for (Index other = first + 1; other <= state.totals.last_broken; ++other) {
    if (particles.position[other] == particles.position[first]) {
      throw std::runtime_error(fmt::format(
          "particles {} and {} are at the same point with too little softening; set gravity.softening",
          particles.id[first], particles.id[other]));
    }
  }
  throw std::runtime_error(
      fmt::format("at t = {} the force on particle {} is not finite; try a larger gravity.softening or a "
                  "smaller time.accuracy",
                  report_.time, particles.id[first]));
}

Particles Driver::snapshot(WithForces forces) const {
  Particles particles = backend_->particles().download();
  particles.time = report_.time;
  if (forces == WithForces::yes)
    backend_->particles().download_gravity(settings_.gravity.constant, particles);
  return particles;
}

}  // namespace starling::sim::detail
