#include "sim/step/driver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <exception>
#include <optional>
#include <tuple>
#include <utility>

#include "primitives/memory/readback.hpp"
#include "sim/numerical_failure.hpp"
#include "sim/step/check_input.hpp"
#include "sim/step/saving.hpp"

namespace starling::sim::detail {
namespace {

StageTimes stage_times(const StageClock& clock) {
  const auto of = [&](Stage stage) {
    return 1e-6 * static_cast<double>(clock.nanoseconds[static_cast<int>(stage)]);
  };
  return {of(Stage::integrate), of(Stage::sort),       of(Stage::tree),    of(Stage::moments),
          of(Stage::far_field), of(Stage::near_field), of(Stage::density), of(Stage::gas_forces)};
}

/// The error allowed depends on the last acceleration, so without one rough passes come first. In a periodic
/// box the pulls nearly cancel, and one pass is too rough.
int rough_passes(const Settings& before, const Settings& after) {
  const bool is_known =
      before.gravity.is_mutual() && PeriodicBox::from(before.box) == PeriodicBox::from(after.box);
  if (is_known || !after.gravity.is_mutual() || after.gravity.method == GravityMethod::direct) return 0;
  return after.box.is_open() ? 1 : 2;
}

/// Whether to go on. A fault must wait until the queued steps are read, or the report would not match the
/// particles.
bool tell(const StepListener& listener, const StepReport& report, std::exception_ptr& fault) {
  try {
    return !listener || listener(report);
  } catch (...) {
    fault = std::current_exception();
    return false;
  }
}

/// The IDs of two particles at one point with too little softening. Gas hands its broken numbers on to its
/// neighbours, so the first broken particle need not be one of them.
std::optional<std::pair<std::uint64_t, std::uint64_t>> unsoftened_twins(const Particles& particles,
                                                                        const GravitySettings& gravity) {
  std::vector<Index> order;
  double extent = 0;
  for (Index i = 0; i < particles.size() && gravity.is_mutual(); ++i) {
    if (!std::isfinite(length(particles.position[i]))) continue;
    order.push_back(i);
    extent = std::max(extent, length(particles.position[i] - particles.position[order.front()]));
  }
  const auto softening = [&](Index i) {
    return gravity.softening[static_cast<std::size_t>(particles.type[i])];
  };
  std::ranges::sort(order, {}, [&](Index i) {
    return std::tuple{particles.position[i].x, particles.position[i].y, particles.position[i].z, softening(i),
                      i};
  });
  const auto first = std::ranges::adjacent_find(order, [&](Index a, Index b) {
    constexpr double too_little = 1e-9;  // of the system's size, for single precision
    return particles.position[a] == particles.position[b] && softening(b) <= too_little * extent &&
           particles.mass[a] + particles.mass[b] > 0;
  });
  if (first == order.end()) return std::nullopt;
  return std::pair{particles.id[first[0]], particles.id[first[1]]};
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

Driver::Driver(const SavedState& saved, const Settings& settings, const MakeBackend& make_backend,
               Capacities room, unsigned steps_in_flight)
    : units_(units_of(saved)), settings_(settings), steps_in_flight_(steps_in_flight) {
  check_input(settings);
  backend_ = make_backend(input_like(saved), units_, room);
  // Finding the forces again would start from other guesses, and so give other bits.
  backend_->configure(units_.convert(settings));
  take_report(restore_state(saved, *backend_));
}

void Driver::configure(const Settings& settings) {
  check_input(settings);
  const Settings before = std::exchange(settings_, settings);
  backend_->configure(units_.convert(settings));
  for (int pass = rough_passes(before, settings); pass > 0; --pass) run_alone(*backend_, StepKind::refresh);
  refresh_forces();
}

void Driver::refresh_forces() {
  take_report(run_alone(*backend_, StepKind::refresh));
  throw_if_broken(latest_);
}

void Driver::advance(const Limit& limit, const StepListener& listener) {
  StepOrder order{StepKind::advance, limit.time / units_.time(),
                  latest_.step + std::min(limit.steps, ~latest_.step)};
  std::deque<primitives::Readback<StepState>> queued;
  std::exception_ptr listener_fault;
  const auto wants_more = [&] {
    if (latest_.is_stalled || !latest_.totals.all_finite()) return false;
    return !latest_.timeline.is_between_steps() ||
           (latest_.time < order.stop_time && latest_.step + queued.size() < order.last_step);
  };

  latest_.is_stalled = false;
  backend_->give_order(order);
  for (;;) {
    while (queued.size() < steps_in_flight_ && wants_more()) {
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
      state = run_alone(*backend_, StepKind::resume);
      backend_->give_order(order);
    }
    take_report(state);
    if (!state.has_ended_step() || listener_fault || tell(listener, report_, listener_fault)) continue;
    order.last_step = 0;  // the step under way still finishes
    backend_->give_order(order);
  }
  if (listener_fault) std::rethrow_exception(listener_fault);
  throw_if_broken(latest_);
}

void Driver::take_report(const StepState& state) {
  latest_ = state;
  if (!state.is_complete) return;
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
             .milliseconds = stage_times(state.clock),
             .substeps = state.work.substeps,
             .rebuilds = state.work.rebuilds,
             .updates = state.work.updates,
             .floor_energy = state.floor_energy * units_.energy(),
             .largest_smoothing_length = totals.widest * units_.length,
             .lacking_neighbours = totals.lacking_neighbours};
}

void Driver::throw_if_broken(const StepState& state) const {
  if (!state.is_stalled && state.totals.all_finite()) return;
  const Particles particles = unpack_particles(save());
  if (state.is_stalled) {
    const Index slowest = state.totals.slowest;
    throw NumericalFailure(fmt::format(
        "at t = {} the time step of particle {} is too small to advance the clock; {}", report_.time,
        particles.id[slowest],
        particles.type[slowest] == ParticleType::gas
            ? "its gas is too dense or too hot, which sinks or a larger gravity.softening can prevent"
            : "a larger gravity.softening lengthens it"));
  }
  const Index first = state.totals.first_broken;
  if (const auto pair = unsoftened_twins(particles, settings_.gravity)) {
    throw NumericalFailure(fmt::format(
        "particles {} and {} are at the same point with too little softening; set gravity.softening",
        pair->first, pair->second));
  }
  throw NumericalFailure(
      fmt::format("at t = {} the force on particle {} is not finite; try a larger gravity.softening or a "
                  "smaller time.accuracy",
                  report_.time, particles.id[first]));
}

SavedState Driver::save() const { return save_state(*backend_, latest_, units_, settings_); }

Particles Driver::snapshot(WithForces forces) const {
  const SavedState saved = save();
  Particles particles = unpack_particles(saved);
  if (forces == WithForces::yes) add_forces(saved, particles);
  remove_swallowed(saved, particles);
  return particles;
}

void Driver::add_forces(const SavedState& saved, Particles& particles) const {
  unpack_gravity(saved, settings_.gravity.constant, particles);
  const ExternalPotential external{settings_.external, settings_.gravity.constant};
  for (std::size_t i = 0; i < particles.size() && settings_.external.is_present(); ++i) {
    const ExternalField<double> field = external.at(particles.position[i]);
    particles.acceleration[i] += field.acceleration;
    particles.potential[i] += field.potential;
  }
}

}  // namespace starling::sim::detail
