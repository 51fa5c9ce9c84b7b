// The step, written once for every executor.
#pragma once

#include "sim/gravity/external.hpp"
#include "sim/physics/sinks.hpp"
#include "sim/sph/hydrodynamics.hpp"
#include "sim/step/backend.hpp"
#include "sim/step/integrator.hpp"

namespace starling::sim::detail {

template <class Executor>
class Solver final : public Backend {
 public:
  using Env = typename StageRunner<Executor>::Env;

  explicit Solver(const BackendSetup& setup)
      : set_(executor_, setup.features, setup.capacity, &state()->population, &state()->gate),
        runner_(executor_, &state()->gate, &state()->stage_clock, setup.checks),
        code_(runner_.env(), &state()->cube, setup.scale, setup.room),
        limits_(runner_.env(), code_, &state()->clock, setup.scale, setup.types),
        integrator_(runner_.env(), code_, state(), limits_, setup),
        hydro_(runner_.env(), tree(), code_.active, &state()->clock) {}

  void configure(const Settings& settings, const Extension& extension) override {
    settings_ = settings;
    extension_ = extension;
    reshape(particles().features.with(extension.needs).suited_to(settings), particles().capacity);
    list_stages();
  }

  void give_command(const StepCommand& command) override {
    executor_.for_each(
        1, [state = state(), command] STARLING_DEVICE(Index /*only*/) { state->command = command; });
  }

  void queue_step() override { runner_.queue(); }

  void make_room(const Gate& closed) override {
    if (closed.shortage == Shortage::particles) {
      if (closed.needed > most_particles)
        throw std::runtime_error("a simulation holds at most 2^29 particles");
      reshape(particles().features, minimum<Index>(closed.needed + closed.needed / 4, most_particles));
      executor_.for_each(1, [state = state()] STARLING_DEVICE(Index /*only*/) { state->gate = {}; });
    }
    code_.make_room(closed);
    if (closed.shortage != Shortage::interaction_lists) return list_stages();
    runner_.carry_through([this] { list_stages(); });  // a sparse substep needs the tree as it was
  }

  [[nodiscard]] std::vector<GravityField<double>> exact_gravity(std::span<const Index> targets) override {
    return DirectSum(executor_, settings_).sample(particles(), targets, executor_);
  }

  [[nodiscard]] Executor& memory() override { return executor_; }
  [[nodiscard]] StepState* state() const override { return state_.data(); }
  [[nodiscard]] const ParticleArrays& particles() const override { return set_.arrays(); }
  [[nodiscard]] const TreeArrays& tree() const override { return code_.tree.arrays(); }

 private:
  /// One substep, in the order in which it runs.
  void list_stages() {
    const bool has_gas = particles().features.has(Feature::gas);
    StageList list;
    integrator_.add_opening_stages(list, particles(), settings_);
    code_.add_stages(list, particles(), settings_);
    if (settings_.external.is_present()) add_external_gravity(list);
    if (has_gas) hydro_.add_stages(list, particles(), settings_);
    integrator_.add_closing_kick(list);
    if (has_gas) hydro_.add_stage_after_kick(list);
    if (has_gas) hydro_.add_step_limit(list);
    if (has_gas && settings_.sinks.radius > 0) add_sinks(list);
    limits_.add_stages(list, particles(), settings_);
    integrator_.add_closing_stages(list);
    if (extension_.add_stages) extension_.add_stages(list, particles());
    runner_.adopt(std::move(list), set_);
  }

  void add_external_gravity(StageList& list) {
    const auto run = [this](const ParticleArrays& p) {
      const Subset active = code_.active.particles();
      const ExternalPotential potential{settings_.external, settings_.gravity.constant};
      runner_.env().executor().for_each(active.count,
                                        StoreExternalGravity{potential, p.position, p.external, active});
    };
    list.add("external gravity", &StageTimes::integrate, run)
        .reads({"position", "active particles"})
        .writes({"external"});
  }

  void add_sinks(StageList& list) {
    const auto run = [this](const ParticleArrays& p) {
      const Sinks sinks{hydro_.arrays_for(p), fates_, static_cast<float>(settings_.sinks.density),
                        settings_.sinks.merge};
      form_and_feed(sinks, code_.active.leaves(), code_.active.particles(), runner_.env().executor());
    };
    Sinks::declare(list.add("sinks", &StageTimes::sinks, run), fates_, particles().capacity,
                   tree().node_capacity);
  }

  void reshape(FeatureSet features, Index capacity) {
    if (features == particles().features && capacity == particles().capacity) return;
    runner_.release_scratch();  // which leaves room for the second copy of the particles
    set_.reshape(features, capacity, executor_);
  }

  Executor executor_;
  primitives::Buffer<StepState> state_{executor_, 1};
  ParticleSet set_;
  StageRunner<Executor> runner_;
  TreeCode<Env> code_;
  StepLimits<Env> limits_;
  Integrator<Env> integrator_;
  Hydrodynamics<Env> hydro_;
  Fates fates_{};
  Settings settings_;
  Extension extension_;
};

}  // namespace starling::sim::detail
