// The step, written once for every executor.
//
// Four blocks of memory hold different things in turn, which halves what a particle needs:
//
//                     drift         sort               tree's shape    forces, kick
//   particle arrays   particles     the sort's own     particles       particles
//   field             field         keys and order     keys, depths    field
//   transit           particles     particles          seams           geometry, moments, lists
//   gas transit       gas           gas                                gas as its neighbours see it
#pragma once

#include <functional>
#include <numeric>
#include <optional>

#include "sim/execution/gated_executor.hpp"
#include "sim/gas/gas.hpp"
#include "sim/gravity/direct_sum.hpp"
#include "sim/gravity/multipole_method.hpp"
#include "sim/step/active_sets.hpp"
#include "sim/step/backend.hpp"
#include "sim/step/integrator.hpp"
#include "sim/tree/tree.hpp"

namespace starling::sim::detail {

template <class Executor>
class Solver final : public Backend {
 public:
  using Env = primitives::Environment<GatedExecutor<Executor>>;

  Solver(const Particles& particles, const InternalUnits& units, Capacities room)
      : state_(initial_state(executor_, particles, units)),
        store_(executor_, particles, units, gate()),
        integrator_(env_, store_, spent_field_, state_.data()),
        tree_(rebuilding_env_, store_.arrays(), integrator_.sorted_keys(), spent_field_, room.leaves),
        multipoles_(env_, store_.arrays(),
                    std::accumulate(particles.mass.begin(), particles.mass.end(), 0.0) / units.mass),
        list_chunks_(room.list_chunks) {
    if (store_.arrays().gas.is_present())
      gas_.emplace(env_, store_.arrays(), &state_.data()->timeline, integrator_.spent_gas_transit());
  }

  /// Whatever can run out of room comes before the closing kick, so a substep can be resumed.
  void substep() {
    integrator_.plan(executor_);
    integrator_.kick_and_drift();
    finish(Stage::integrate);
    if (rebuilding_.may_run()) {
      integrator_.sort(rebuilding_env_);
      finish(Stage::sort);
      tree_.rebuild();
      finish(Stage::tree);
    }
    if (open_.may_run()) {
      active_.particles.select(env_);
      find_gravity();
      integrator_.find_external_field(active_.particles.subset());
      if (gas_) {
        gas_->find_density(active_.leaves.subset());
        finish(Stage::density);
        gas_->find_forces(active_.leaves.subset());
        finish(Stage::gas_forces);
      }
      const Subset kicked = stops_after_forces_ ? Subset{} : active_.particles.subset();
      integrator_.kick(kicked);
      if (gas_) gas_->feed_sinks(kicked);
      integrator_.sum_up(kicked);
    }
    integrator_.conclude(executor_, tree_.arrays());
  }

  void find_gravity() {
    const Subset targets = active_.particles.subset();
    if (uses_multipoles()) {
      multipoles_.find_moments();
      if constexpr (Env::cooperative) {
        active_.nodes.select(env_);
        active_.leaves.select(env_);
      }
      finish(Stage::moments);
      multipoles_.find_far_field(active_.nodes.subset());
      finish(Stage::far_field);
      multipoles_.find_near_field(active_.leaves.subset());
      finish(Stage::near_field);
      if (const std::optional<Lattice>& lattice = multipoles_.lattice()) {
        lattice->add_field(targets, open_);
        finish(Stage::far_field);
      }
      return;
    }
    climb(tree_.arrays(), GeometryVisitor{tree_.arrays(), store_.arrays()}, open_);
    if (Env::cooperative && gas_) active_.leaves.select(env_);
    finish(Stage::moments);
    if (direct_) {
      direct_->store_field(targets, direct_sums_, open_);
      finish(Stage::near_field);
    } else {
      open_.for_each(targets.count, [targets, field = store_.arrays().gravity]
                     STARLING_DEVICE(Index place) { field[targets[place]] = {}; });
    }
  }

  void finish(Stage stage) {
    open_.for_each(
        1, [state = state_.data(), stage] STARLING_DEVICE(Index /*only*/) { state->clock.finish(stage); });
  }

  void queue_step() override {
    if (replay_) {
      replay_();
    } else {
      substep();  // allocates the temporaries, which a recording must not
      replay_ = executor_.record([this] { substep(); });
    }
  }

  void stop_after_forces() override {
    stops_after_forces_ = true;
    integrator_.ignore_velocities();
    replay_ = nullptr;
  }

  void give_order(const StepOrder& order) override {
    executor_.for_each(
        1, [state = state_.data(), order] STARLING_DEVICE(Index /*only*/) { state->order = order; });
  }

  void configure(const Settings& settings) override {
    settings_ = settings;
    integrator_.configure(settings);
    if (uses_multipoles()) multipoles_.configure(settings);
    direct_.reset();
    if (settings.gravity.is_mutual() && !uses_multipoles())
      direct_.emplace(executor_, store_.arrays(), settings);
    if (gas_) gas_->configure(settings, integrator_.external_field(), integrator_.neighbour_limits());
    share_out_room();
  }

  void make_room(const Gate& closed) override {
    if (closed.shortage == Shortage::fine_keys) tree_.use_fine_keys(integrator_.begin_fine_keys());
    if (closed.shortage == Shortage::tree_nodes) tree_.reserve(closed.needed + closed.needed / 4);
    if (closed.shortage == Shortage::interaction_lists) list_chunks_ = std::size_t{closed.needed} * 3 / 2;
    share_out_room();
  }

  [[nodiscard]] std::vector<Field<double>> exact_gravity(std::span<const Index> particles) override {
    return DirectSum(executor_, store_.arrays(), settings_).sample(particles, executor_);
  }

  [[nodiscard]] CarriedArrays carried_arrays() const override {
    CarriedArrays arrays = store_.carried_arrays();
    arrays.merge(integrator_.carried_arrays());
    return arrays;
  }

  [[nodiscard]] Executor& memory() override { return executor_; }
  [[nodiscard]] StepState* state() const override { return state_.data(); }
  [[nodiscard]] const ParticleStore& particles() const override { return store_; }
  [[nodiscard]] const TreeArrays& tree() const override { return tree_.arrays(); }

 private:
  static primitives::Buffer<StepState> initial_state(primitives::Memory& memory, const Particles& particles,
                                                     const InternalUnits& units) {
    StepState state{};
    state.time = particles.time / units.time();
    state.step = particles.step;
    state.bounds = Box<double>::empty();
    for (const Vector3d& position : particles.position) {
      state.bounds = Enclose{}(state.bounds, Box<double>::around(1 / units.length * position));
    }
    return {memory, std::span<const StepState>(&state, 1)};
  }

  [[nodiscard]] Gate* gate() const { return &state_.data()->gate; }
  [[nodiscard]] bool uses_multipoles() const {
    return settings_.gravity.is_mutual() && settings_.gravity.method == GravityMethod::tree;
  }

  void share_out_room() {
    replay_ = nullptr;
    spent_transit_.release_all();
    tree_.take_room(spent_transit_);
    active_ = ActiveSets::of(store_.arrays(), tree_.arrays(),
                             settings_.time.levels > 1 ? &spent_transit_ : nullptr);
    if (uses_multipoles()) multipoles_.take_room(spent_transit_, tree_.arrays(), list_chunks_);
    if (direct_) direct_sums_ = spent_transit_.allocate<Field<double>>(store_.arrays().size);
    if (gas_) gas_->take_room(spent_transit_, tree_.arrays());
  }

  Executor executor_;
  primitives::Buffer<StepState> state_;
  GatedExecutor<Executor> open_{executor_, &gate()->is_open};
  GatedExecutor<Executor> rebuilding_{executor_, &gate()->is_rebuilding};
  Env env_{open_};
  Env rebuilding_env_{rebuilding_};
  Settings settings_;
  bool stops_after_forces_ = false;
  ParticleStore store_;
  BorrowedArena spent_field_{executor_, store_.spent_field()};
  Integrator<Env> integrator_;
  BorrowedArena spent_transit_{executor_, integrator_.spent_transit()};
  Tree<Env> tree_;
  ActiveSets active_;
  MultipoleMethod<Env> multipoles_;
  std::size_t list_chunks_;
  std::optional<DirectSum> direct_;
  Field<double>* direct_sums_ = nullptr;
  std::optional<Gas<Env>> gas_;
  std::function<void()> replay_;
};

}  // namespace starling::sim::detail
