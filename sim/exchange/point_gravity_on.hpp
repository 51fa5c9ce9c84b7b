// `PointGravity`, written once for every executor.
#pragma once

#include "primitives/memory/readback.hpp"
#include "sim/exchange/point_gravity.hpp"
#include "sim/gravity/tree_code.hpp"
#include "sim/stages/stage_runner.hpp"

namespace starling::sim::detail {

struct PointGravityState {
  Gate gate;
  Population population;
  RootCube cube;
  GravityCheck check;
};

STARLING_INLINE void check_gravity(const ParticleArrays& particles, Index i, GravityCheck* check) {
  constexpr float margin = 1.2F;  // that the fitted tolerances have
  const StoredGravity gravity = particles.gravity[i];
  const float acceleration = wide_length(gravity.acceleration);
  if (particles.last_acceleration[i] > margin * acceleration &&
      simt::load_relaxed(&check->overrated) <= check->tolerated)
    simt::atomic_add(&check->overrated, 1);
  if (!std::isfinite(acceleration + gravity.potential))
    simt::atomic_min(&check->first_broken, particles.origin[i]);
}

/// With an item for each number, a warp's stores lie side by side.
struct StoreNumber {
  static constexpr Index per_row = 4;

  const StoredGravity* sorted;
  const Index* slot_of_row;
  OutputArray accelerations;
  OutputArray potentials;
  double acceleration_unit;
  double potential_unit;

  STARLING_INLINE void operator()(Index item) const {
    const std::size_t row = item / per_row;
    const Index column = item % per_row;
    const StoredGravity gravity = sorted[slot_of_row[row]];
    if (column == 3) return potentials.put(row, potential_unit * gravity.potential);
    const Vector3f& a = gravity.acceleration;
    accelerations.put(3 * row + column, acceleration_unit * (column == 0 ? a.x : column == 1 ? a.y : a.z));
  }
};

template <class Executor>
class PointGravityOn final : public PointGravity {
 public:
  PointGravityOn(Index points, Capacities room, Checks checks)
      : set_(executor_, FeatureSet{}, points, &state_.data()->population, &state_.data()->gate),
        runner_(executor_, &state_.data()->gate, nullptr, checks),
        code_(runner_.env(), &state_.data()->cube, SystemScale{points, 0},
              room),  // only a box needs the mass
        slot_of_point_(executor_, points) {
    state_.clear();  // Its padding is downloaded but never written.
    number_points();
  }

  void configure(const Settings& settings) override {
    settings_ = settings;
    list_stages();
  }

  /// The caller's arrays change from call to call, so loading and storing are no part of the recorded stages.
  GravityCheck evaluate(const GravityJob& job, MacGuess guess,
                        const std::function<void()>& meanwhile) override {
    for (;; guess = MacGuess::same) {
      load(job, guess);
      runner_.queue();
      store(job);
      const primitives::Readback<PointGravityState> result(executor_, state_.data());
      meanwhile();
      const PointGravityState state = result.wait();
      if (state.gate.shortage == Shortage::none) return state.check;
      code_.make_room(state.gate);
      list_stages();
    }
  }

  void number_points() {
    executor_.for_each(set_.arrays().capacity, [particles = set_.arrays()] STARLING_DEVICE(Index i) {
      particles.origin[i] = i;
      particles.type[i] = ParticleType::halo;
      particles.last_acceleration[i] = infinity;
    });
  }

  /// The points keep their order from the last call, which speeds the sort.
  void load(const GravityJob& job, MacGuess guess) {
    const ParticleArrays particles = set_.arrays();
    const double per_length = 1 / job.units.length;
    const double per_mass = 1 / job.units.mass;
    // Half of the one point in a hundred that may miss the accuracy.
    const Index tolerated = particles.capacity / 200;
    const PointGravityState start{
        {Shortage::none, 0, true, true, 0},
        {particles.capacity, particles.capacity, 0, 0},
        RootCube::around({per_length * job.bounds.low, per_length * job.bounds.high}),
        {tolerated, 0, no_point}};
    executor_.for_each(particles.capacity,
                       [=, points = job.points, state = state_.data()] STARLING_DEVICE(Index i) {
                         if (i == 0) *state = start;
                         const Index point = particles.origin[i];
                         const double mass = points.mass(point);
                         particles.position[i] = per_length * points.position(point);
                         particles.mass[i] = static_cast<float>(per_mass * mass);
                         if (guess == MacGuess::found)
                           particles.last_acceleration[i] = wide_length(particles.gravity[i].acceleration);
                       });
  }

  void find_keys(const ParticleArrays& particles) const {
    runner_.env().executor().for_each(particles.owned(),
                                      [particles, buffer = code_.sort.buffer(), cube = &state_.data()->cube]
                                      STARLING_DEVICE(Index i) {
                                        const SortRecord record = SortRecord::of(particles, i);
                                        buffer.put(particles, i, record, cube->key_of(record.position));
                                      });
  }

  /// Scattering only the slots and then gathering the results lets every wide store fill whole sectors.
  void store(const GravityJob& job) {
    const ParticleArrays particles = set_.arrays();
    Index* const slots = slot_of_point_.data();
    const GatedExecutor<Executor> if_complete(executor_, &state_.data()->gate.is_open);
    if_complete.for_each(particles.capacity, [=, check = &state_.data()->check] STARLING_DEVICE(Index i) {
      check_gravity(particles, i, check);
      slots[particles.origin[i]] = i;
    });
    const double potential_unit = job.G * job.units.mass / job.units.length;
    if_complete.for_each(StoreNumber::per_row * (particles.capacity - job.first_target),
                         StoreNumber{particles.gravity, slots + job.first_target, job.accelerations,
                                     job.potentials, potential_unit / job.units.length, potential_unit});
  }

 private:
  void list_stages() {
    StageList list;
    code_.sort.is_filled_by(
        list.add("keys", &StageTimes::integrate, [this](const ParticleArrays& p) { find_keys(p); }),
        set_.arrays());
    code_.add_stages(list, set_.arrays(), settings_);
    runner_.adopt(std::move(list), set_);
  }

  Executor executor_;
  primitives::Buffer<PointGravityState> state_{executor_, 1};
  ParticleSet set_;
  StageRunner<Executor> runner_;
  TreeCode<typename StageRunner<Executor>::Env> code_;
  primitives::Buffer<Index> slot_of_point_;
  Settings settings_;
};

}  // namespace starling::sim::detail
