// The step, written once for every executor.
#pragma once

#include <functional>
#include <optional>

#include "sim/gas/gas.hpp"
#include "sim/gravity/direct_sum.hpp"
#include "sim/gravity/gravity.hpp"
#include "sim/step/backend.hpp"
#include "sim/step/integrator.hpp"
#include "sim/tree/tree.hpp"

namespace starling::sim::detail {

template <class Executor>
class Solver final : public Backend {
 public:
  using Env = primitives::Environment<Executor>;

  Solver(const Particles& particles, const InternalUnits& units, Capacities room)
      : state_(initial_state(executor_, particles.time / units.time())),
        store_(executor_, particles, units, &state_.data()->gate),
        integrator_(env_, store_.arrays(), state_.data()),
        tree_(env_, store_.arrays(), integrator_.sorted_keys(), room.leaves),
        gravity_(env_, store_.arrays(), tree_.arrays(), room.list_chunks) {
    if (store_.arrays().gas != nullptr) gas_.emplace(env_, store_.arrays(), tree_.arrays());
  }

  /// Whatever can run out of room comes before whatever changes a particle, so a step can be resumed.
  void step() {
    integrator_.choose_step();
    integrator_.kick_and_drift();
    mark(Mark::drift);
    integrator_.sort();
    mark(Mark::sort);
    tree_.rebuild();
    mark(Mark::tree);
    if (settings_.gravity.constant > 0) {
      gravity_.find_moments();
      mark(Mark::moments);
      gravity_.find_far_field();
      mark(Mark::far_field);
      gravity_.find_near_field();
      mark(Mark::near_field);
    }
    if (gas_) {
      gas_->find_density();
      mark(Mark::density);
      gas_->find_forces();
      mark(Mark::gas_forces);
    }
    integrator_.kick();
    integrator_.sum_up(tree_.arrays().counts);
  }

  void mark(Mark stage) {
    executor_.for_each(1,
                       [state = state_.data(), stage] STARLING_DEVICE(Index /*only*/) { state->set(stage); });
  }

  void queue_step() override {
    if (replay_) {
      replay_();
    } else {
      step();  // allocates the temporaries, which a recording must not
      replay_ = executor_.record([this] { step(); });
    }
  }

  void give_order(const StepOrder& order) override {
    executor_.for_each(
        1, [state = state_.data(), order] STARLING_DEVICE(Index /*only*/) { state->order = order; });
  }

  void configure(const Settings& settings) override {
    replay_ = nullptr;
    settings_ = settings;
    integrator_.configure(settings);
    gravity_.configure(settings.gravity);
    if (gas_) gas_->configure(settings.gas);
    if (settings.gravity.constant == 0 && store_.arrays().size > 0) {
      executor_.clear(store_.arrays().gravity, sizeof(StoredField) * store_.arrays().size);
    }
  }

  void make_room(const Gate& closed) override {
    replay_ = nullptr;
    if (closed.shortage == Shortage::fine_keys) {
      tree_.use_fine_keys(integrator_.begin_fine_keys());
      return;
    }
    if (closed.shortage == Shortage::interaction_lists) {
      gravity_.reserve_lists(std::size_t{closed.needed} * 3 / 2);
      return;
    }
    tree_.reserve(closed.needed + closed.needed / 4);
    gravity_.use_tree(tree_.arrays());
    if (gas_) gas_->use_tree(tree_.arrays());
  }

  [[nodiscard]] std::vector<Field<double>> exact_gravity(std::span<const Index> particles) override {
    return direct_sum(executor_, store_.arrays(), settings_.gravity, particles);
  }

  [[nodiscard]] Executor& memory() override { return executor_; }
  [[nodiscard]] const StepState* state() const override { return state_.data(); }
  [[nodiscard]] const ParticleStore& particles() const override { return store_; }
  [[nodiscard]] const TreeArrays& tree() const override { return tree_.arrays(); }

 private:
  static primitives::Buffer<StepState> initial_state(primitives::Memory& memory, double time) {
    StepState state{};
    state.time = time;
    return {memory, std::span<const StepState>(&state, 1)};
  }

  Executor executor_;
  Env env_{executor_};
  Settings settings_;
  primitives::Buffer<StepState> state_;
  ParticleStore store_;
  Integrator<Env> integrator_;
  Tree<Env> tree_;
  Gravity<Env> gravity_;
  std::optional<Gas<Env>> gas_;
  std::function<void()> replay_;
};

}  // namespace starling::sim::detail
