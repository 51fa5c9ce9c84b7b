// The stages that keep the clock and move the particles.
#pragma once

#include "primitives/reduce/reduce.hpp"
#include "sim/gravity/tree_code.hpp"
#include "sim/step/backend.hpp"
#include "sim/step/leapfrog.hpp"
#include "sim/step/tally.hpp"

namespace starling::sim::detail {

/// How the particles get through a step. The last two are for tracers; see tracers.hpp.
enum class Course : std::uint8_t { together, treeless, flight };

struct MoveLeaf {
  Leapfrog leapfrog;
  const Range* particles_of;

  template <class Team>
  STARLING_INLINE void operator()(const Team& team, Index leaf) const {
    team.share(particles_of[leaf], [&](Index i) STARLING_INLINE_LAMBDA { leapfrog.kick_and_drift(i, {}); });
  }
};

template <class Env>
class Integrator {
 public:
  Integrator(const Env& env, TreeCode<Env>& code, StepState* state, const StepLimits<Env>& limits,
             const BackendSetup& setup)
      : env_(env),
        code_(code),
        limits_(limits),
        state_(state),
        types_(setup.types),
        time_unit_(setup.time_unit),
        sparse_share_(setup.sparse_share),
        totals_(env.executor().memory(), 1) {
    if (code.domain.sharing() != nullptr) tally_ = std::make_unique<Tally<Env>>(env, *code.domain.sharing());
  }

  void add_plan(StageList& list, const ParticleArrays& particles, const Settings& settings, Course course) {
    settings_ = settings;
    course_ = course;
    // The direct sum reads every particle as it is.
    may_coast_ = course == Course::together && settings.time.may_use_levels() && sparse_share_ > 0 &&
                 !always_rebuilds() &&
                 !(settings.gravity.is_mutual() && settings.gravity.method == GravityMethod::direct);
    list.may_refit = settings.time.may_use_levels() || course == Course::treeless;
    code_.tree.coast_by(may_coast_ ? &state_->clock : nullptr, particles.gate);
    Stage& planning = list.add("plan", &StageTimes::integrate, [this](const ParticleArrays& p) { plan(p); })
                          .runs(Runs::always);
    if (course == Course::treeless) code_.active.takes_all_in(planning.borrows("geometry", {}), particles);
  }

  void add_kick_and_drift(StageList& list, const ParticleArrays& particles) {
    Stage& drift = list.add("kick and drift", &StageTimes::integrate,
                            [this](const ParticleArrays& p) { kick_and_drift(p); })
                       .reads(for_dynamics())
                       .reads({"step_bound"})
                       .changes({sorted_fields})
                       .runs(Runs::when_dense)
                       .is_safe_to_repeat();  // a resumed substep moves nothing
    code_.sort.is_filled_by(drift, particles);
    if (!may_coast_) return;
    list.add("coast", &StageTimes::integrate, [this](const ParticleArrays& p) { coast(p); })
        .runs(Runs::when_sparse)
        .reads(for_dynamics())
        .reads({"step_bound", "geometry", "coasting"})
        .changes({sorted_fields})
        .is_safe_to_repeat();
  }

  void add_closing_kick(StageList& list) {
    list.add("closing kick", &StageTimes::integrate, [this](const ParticleArrays& p) { closing_kick(p); })
        .reads(for_dynamics())
        .reads({"mass", "level", "first_level", "heating", "active particles"})
        .changes({"velocity", "internal_energy", "last_acceleration"})
        .writes({"step_bound"});
  }

  void add_closing_stages(StageList& list) {
    list.add("totals", &StageTimes::integrate, [this](const ParticleArrays& p) { sum_up(p); })
        .reads(for_dynamics())
        .reads({sorted_fields, "active particles"})
        .changes({"step_bound"});
    if (settings_.time.may_use_levels()) {
      list.add("census", &StageTimes::integrate, [this](const ParticleArrays& p) { take_census(p); })
          .reads({"step_bound", "active particles"});
    }
    list.add("conclude", &StageTimes::integrate, [this](const ParticleArrays& p) { conclude(p); })
        .runs(Runs::always)
        .reads({"origin", "id", "geometry"});
  }

  void plan(const ParticleArrays& particles) const {
    constexpr float cost_of_launches = Env::cooperative ? 1e5F : 100.0F;
    constexpr float own_steps = Env::cooperative ? 64.0F : 16.0F;
    const StepChooser chooser{
        longest_step(settings_.time),        static_cast<unsigned>(settings_.time.levels),
        {cost_of_launches, may_coast_},      slack_of_shared_steps(settings_.gravity, types_),
        expansion_of(settings_, time_unit_), course_ == Course::flight ? own_steps : 0};
    const Leapfrog leapfrog = leapfrog_for(particles);
    const TreeRules rules{leapfrog.box, leapfrog.kinds.apart_below, always_rebuilds(),
                          may_coast_ ? sparse_share_ : 0, course_ != Course::treeless};
    env_.executor().for_each(1, [state = state_, capacity = particles.capacity, chooser, rules,
                                 counts = code_.tree.arrays().counts] STARLING_DEVICE(Index /*only*/) {
      state->begin(capacity, chooser, rules);
      if (state->gate.must_coast) counts->live_leaves = 0;
      if (!rules.has_tree) *counts = {};
    });
  }

  void kick_and_drift(const ParticleArrays& particles) const {
    env_.executor().for_each(particles.owned(),
                             [leapfrog = leapfrog_for(particles), buffer = code_.sort.buffer()]
                             STARLING_DEVICE(Index i) { leapfrog.kick_and_drift(i, buffer); });
  }

  void coast(const ParticleArrays& particles) const {
    const TreeArrays tree = code_.tree.arrays();
    auto& executor = env_.executor();
    executor.for_each(tree.nodes(), [tree] STARLING_DEVICE(Index node) { list_if_live(tree, node); });
    search_from(Subset{tree.coasting.live_leaves, {&tree.counts->live_leaves, tree.leaf_capacity}},
                MoveLeaf{leapfrog_for(particles), tree.particles}, executor);
    if (Sharing<Env>* const all = code_.domain.sharing()) all->top.list_live_branches();
  }

  void closing_kick(const ParticleArrays& particles) const {
    const Subset active = code_.active.particles();
    env_.executor().for_each(active.count, [active, leapfrog = leapfrog_for(particles),
                                            census = &state_->census] STARLING_DEVICE(Index place) {
      if (place == 0) *census = {};
      leapfrog.closing_kick(active[place]);
    });
  }

  void sum_up(const ParticleArrays& particles) const {
    const Subset active = code_.active.particles();
    const TotalsOfParticle terms{Dynamics(particles, settings_), limits_.passages(&state_->slowest.bound),
                                 active};
    if (tally_)
      return tally_->add_up(terms, totals_.data(), code_.tree.arrays(), course_ != Course::treeless);
    primitives::reduce(terms, active.count, totals_.data(), Totals::none(), primitives::Sum{}, env_);
  }

  void take_census(const ParticleArrays& particles) const {
    const TakeCensus take{particles.step_bound, code_.active.particles(), totals_.data(), &state_->census};
    tally_ ? tally_->take_census(take) : env_.executor().for_each(StepCensus::samples, take);
  }

  void conclude(const ParticleArrays& particles) const {
    env_.executor().for_each(
        1, [particles, state = state_, totals = totals_.data(), tree = code_.tree.arrays(),
            of_all = tally_ ? tally_->findings() : nullptr] STARLING_DEVICE(Index /*only*/) {
          state->is_complete = state->gate.is_open;
          if (state->is_complete)
            state->end(of_all != nullptr ? *of_all : Findings::of(*totals, particles, *tree.counts), tree);
        });
  }

  [[nodiscard]] Leapfrog leapfrog_for(const ParticleArrays& particles) const {
    return {Dynamics(particles, settings_),
            PeriodicBox::from(settings_.box),
            SofteningKinds::of(settings_.gravity, types_),
            settings_.sinks.radius > 0 && particles.features.has(Feature::gas),
            settings_.gravity.is_mutual(),
            course_ != Course::flight,
            code_.scale.mass,
            state_};
  }

 private:
  /// What `Dynamics` reads.
  static ArrayNames for_dynamics() {
    return {"type",     "gravity",        "external", "gas_acceleration", "smoothing_length",
            "gas_step", "neighbour_limit"};
  }

  /// Only a rebuild wraps the particles into the box and finds the far images' field. That may wait in an
  /// expanding universe, where a whole step moves matter by a sliver of the box.
  [[nodiscard]] bool always_rebuilds() const {
    return !settings_.box.is_open() && settings_.gravity.is_mutual() && !settings_.cosmology.expands();
  }

  Env env_;
  TreeCode<Env>& code_;
  const StepLimits<Env>& limits_;
  StepState* state_;
  TypeSet types_;
  double time_unit_;
  float sparse_share_;
  Settings settings_;
  Course course_ = Course::together;
  bool may_coast_ = false;
  primitives::Buffer<Totals> totals_;
  std::unique_ptr<Tally<Env>> tally_;  ///< Null for a single rank.
};

}  // namespace starling::sim::detail
