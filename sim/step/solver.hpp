// The step, written once for every executor.
#pragma once

#include "sim/gravity/external/stage.hpp"
#include "sim/physics/sink_stages.hpp"
#include "sim/physics/subgrid_stages.hpp"
#include "sim/sph/hydrodynamics.hpp"
#include "sim/step/backend.hpp"
#include "sim/step/integrator.hpp"
#include "sim/step/rank_steps.hpp"
#include "sim/step/tracers.hpp"

namespace starling::sim::detail {

template <class Executor>
class Solver final : public Backend {
 public:
  using Env = typename StageRunner<Executor>::Env;

  explicit Solver(const BackendSetup& setup)
      : set_(executor_, setup.features, setup.capacity, &state()->population, &state()->gate),
        runner_(executor_, &state()->gate, &state()->stage_clock, setup.checks),
        code_(runner_.env(), &state()->cube, setup.scale, setup.room, setup.ranks.transport()),
        external_(runner_.env(), code_.active, &state()->clock),
        limits_(runner_.env(), code_, &state()->clock, setup.types),
        integrator_(runner_.env(), code_, state(), limits_, setup),
        tracers_(runner_.env(), integrator_, external_, state(), setup.ranks),
        hydro_(runner_.env(), tree(), code_.domain, code_.active, &state()->clock),
        sinks_(runner_.env(), hydro_, code_.domain, code_.active),
        subgrid_(runner_.env(), hydro_, code_.domain, code_.active, &state()->ledger),
        may_fly_(setup.may_fly) {
    if (setup.ranks.is_alone()) return;
    set_.own_at_most(setup.capacity - setup.for_imports);
    rank_steps_.emplace(
        executor_, runner_, *code_.domain.sharing(), set_,
        [this](const Gate& closed, const Setback& setback) { make_room_midway(closed, setback); });
  }

  void configure(const Settings& settings, const Extension& extension) override {
    settings_ = settings;
    extension_ = extension;
    FeatureSet features = particles().features.with(extension.needs).suited_to(settings);
    if (extension.callback) features = features.with(Feature::external);
    if (features.has(Feature::external)) external_.configure(settings);
    limits_.configure(settings, external_.potential());
    subgrid_.configure(settings, features);
    reshape(features, particles().capacity);
    list_stages();
  }

  void rescale(const SystemScale& scale) override { code_.scale = scale; }

  void give_command(const StepCommand& command) override {
    executor_.for_each(
        1, [state = state(), command] STARLING_DEVICE(Index /*only*/) { state->command = command; });
  }

  void queue_step() override { rank_steps_ ? rank_steps_->take_substep() : runner_.queue(); }

  void make_room(const Gate& closed) override {
    if (closed.shortage == Shortage::particles) {
      if (closed.needed > most_particles)
        throw std::runtime_error("a simulation holds at most 2^29 particles");
      reshape(particles().features, minimum<Index>(closed.needed + closed.needed / 4, most_particles));
      executor_.for_each(1, [state = state()] STARLING_DEVICE(Index /*only*/) { state->gate = {}; });
    }
    code_.make_room(closed);
    if (closed.shortage != Shortage::interaction_lists) return list_stages();
    // A sparse substep needs the tree as it was.
    runner_.carry_through(0, Path::refit, [this] { list_stages(); });
  }

  [[nodiscard]] std::vector<GravityField<double>> exact_gravity(std::span<const Index> targets) override {
    return DirectSum(executor_, settings_).sample(particles(), targets, executor_);
  }

  [[nodiscard]] Executor& memory() override { return executor_; }
  [[nodiscard]] StepState* state() const override { return state_.data(); }
  [[nodiscard]] Communicator ranks() const override {
    return rank_steps_ ? Communicator(*code_.domain.ranks()) : Communicator();
  }
  [[nodiscard]] const ParticleArrays& particles() const override { return set_.arrays(); }
  [[nodiscard]] const TreeArrays& tree() const override { return code_.tree.arrays(); }

 private:
  /// One substep, in the order in which it runs.
  void list_stages() {
    Course course = course_for(settings_, particles().features);
    if (extension_.add_stages || extension_.callback || (course == Course::flight && !may_fly_))
      course = Course::together;
    StageList list;
    integrator_.add_plan(list, particles(), settings_, course);
    if (course == Course::flight) tracers_.add_flight(list, settings_);
    course == Course::treeless ? tracers_.add_shared_step(list, settings_) : add_stages_on_tree(list);
    integrator_.add_closing_stages(list);
    if (extension_.add_stages) extension_.add_stages(list, particles());
    if (rank_steps_) rank_steps_->prepare(list);
    runner_.adopt(std::move(list), set_);
  }

  void add_stages_on_tree(StageList& list) {
    const bool has_gas = particles().features.has(Feature::gas);
    integrator_.add_kick_and_drift(list, particles());
    code_.add_stages(list, particles(), settings_);
    if (particles().features.has(Feature::external)) external_.add_stage(list);
    if (has_gas) hydro_.add_stages(list, particles(), settings_);
    if (extension_.callback) add_callback(list);
    subgrid_.add_stage_before_kick(list, particles());
    integrator_.add_closing_kick(list);
    subgrid_.add_stages_after_kick(list, particles());
    if (has_gas) hydro_.add_stage_after_kick(list);
    if (has_gas) hydro_.add_step_limit(list);
    if (has_gas && settings_.sinks.radius > 0)
      sinks_.add_stages(list, particles(), tree().node_capacity, settings_.sinks);
    limits_.add_stages(list, particles());
  }

  void add_callback(StageList& list) {
    const auto call = [this](const ParticleArrays& p) {
      const StepState now = primitives::Readback<StepState>(executor_, state()).wait();
      if (!now.gate.is_open) return;
      const Index count = now.gate.first_active_level == 0 ? now.population.owned
                                                           : downloaded(executor_, code_.active.count());
      extension_.callback({Dynamics(p, settings_), code_.active.particles(), count, now.clock});
    };
    list.add("callback", &StageTimes::integrate, call)
        .reads({sorted_fields, "gravity", "pressure", "sound_speed", "active particles"})
        .changes({"external", "gas_acceleration", "heating"})
        .runs_on_host();
  }

  /// For one of several ranks, which goes on with the stage that it is at.
  void make_room_midway(const Gate& closed, const Setback& setback) {
    const auto ample = [](Index needed) { return needed + needed / 16; };
    const auto enough = [&](Index room, Index needed) {
      if (needed > most_particles) throw std::runtime_error("a rank holds at most 2^29 particles");
      return needed > room ? minimum<Index>(ample(needed), most_particles) : room;
    };
    const Index owned = enough(particles().most_owned, setback.owned);
    reshape(particles().features, std::max(enough(particles().capacity, setback.particles), owned));
    set_.own_at_most(owned);
    if (setback.nodes > tree().node_capacity) code_.tree.enlarge(ample(setback.nodes / 3 * 2 + 2));
    code_.make_room(closed);
    list_stages();
  }

  void reshape(FeatureSet features, Index capacity) {
    if (features == particles().features && capacity == particles().capacity) return;
    runner_.release_scratch();  // which leaves room for the second copy of the particles
    executor_.release_idle_mailboxes();
    const Index owned = particles().most_owned;
    set_.reshape(features, capacity, executor_);
    if (rank_steps_) set_.own_at_most(owned);
  }

  Executor executor_;
  primitives::Buffer<StepState> state_{executor_, 1};
  ParticleSet set_;
  StageRunner<Executor> runner_;
  TreeCode<Env> code_;
  ExternalStage<Env> external_;
  StepLimits<Env> limits_;
  Integrator<Env> integrator_;
  Tracers<Env> tracers_;
  Hydrodynamics<Env> hydro_;
  SinkStages<Env> sinks_;
  SubgridStages<Env> subgrid_;
  bool may_fly_;
  std::optional<RankSteps<Executor>> rank_steps_;
  Settings settings_;
  Extension extension_;
};

}  // namespace starling::sim::detail
